/** Loading the whole of a preview, and saying that what is shown is only a part. */

import { Download, UnfoldVertical } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { sizeOf } from "../files/model";
import { asText, count } from "../model/format";
import type { Json } from "../model/json";
import { entriesOf, marksOf, wholeOf, withoutMarks } from "../model/previews";
import { Button, IconButton } from "../ui/controls";
import { download } from "../ui/download";
import { CopyButton } from "./CopyButton";
import "./whole.css";

/** A value of up to this many bytes is loaded as soon as it is shown, and stands in a field. */
export const LARGE = 100_000;
/** Laying out megabytes of text at once would freeze the page. */
export const SHOWN_AT_FIRST = 20_000;
const SHOWN_IN_A_FIELD = 1_000;
const BLOCKS = /[\s\S]{1,20000}(?:\n|$)|[\s\S]{1,20000}\s|[\s\S]{1,20000}/gu;

export interface Whole<Shown extends Json = Json> {
  /** The preview, until the whole has come. */
  value: Shown;
  isPreview: boolean;
  /** Whether the person has asked for all of it. */
  isOpen: boolean;
  isLoading: boolean;
  failure: string | null;
  open: () => void;
  /** The whole as text. It leaves what is shown as it is. */
  text: () => string | Promise<string>;
}

/** With `isNeeded`, a value of any size is loaded at once. */
export function useWhole<Shown extends Json>(given: Shown, isNeeded = false): Whole<Shown> {
  const marks = useMemo(() => marksOf(given), [given]);
  /** A new object for each request, so that one that failed can be made again. */
  const [asked, setAsked] = useState<{ given: Json } | null>(null);
  const [got, setGot] = useState<{ given: Json; whole?: Shown; failure?: string } | null>(null);
  const { whole, failure = null } = got?.given === given ? got : {};
  const request = asked?.given === given ? asked : null;
  const isPreview = marks.length > 0 && whole === undefined;
  const isSmall = marks.reduce((sum, { bytes }) => sum + bytes, 0) <= LARGE;
  const isWanted = isPreview && (isNeeded || isSmall || request !== null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each request tries again
  useEffect(() => {
    let isCurrent = true;
    if (isWanted) {
      setGot(null);
      wholeOf(given).then(
        (whole) => isCurrent && setGot({ given, whole: whole as Shown }),
        (error: Error) => isCurrent && setGot({ given, failure: error.message }),
      );
    }
    return () => {
      isCurrent = false;
    };
  }, [given, isWanted, request]);
  return {
    value: whole ?? given,
    isPreview,
    isOpen: request !== null,
    isLoading: isWanted && !failure,
    failure,
    open: () => setAsked({ given }),
    text: () =>
      !isPreview
        ? asText(whole ?? given, 2)
        : wholeOf(given).then(
            (all) => asText(all, 2),
            (error: Error) => {
              setGot({ given, failure: error.message });
              throw error;
            },
          ),
  };
}

/** As much of a value's text as is drawn, and whether that is a part. */
export function shownOf({ isPreview, isOpen }: Whole, text: string): [shown: string, isPart: boolean] {
  if (isPreview) return [withoutMarks(text), true];
  return isOpen || text.length <= SHOWN_AT_FIRST ? [text, false] : [`${text.slice(0, SHOWN_AT_FIRST)}…`, true];
}

function sizeInWords(value: Json, isPreview: boolean): string {
  const marks = isPreview ? marksOf(value) : [];
  const size = marks.reduce((sum, { bytes }) => sum + bytes, isPreview ? 0 : new Blob([asText(value)]).size);
  return (Array.isArray(value) ? `${count(entriesOf(value), "item")}, ` : "") + sizeOf({ size });
}

interface PartProps {
  whole: Whole;
  isPart: boolean;
  /** What a download is called, less its ending. */
  name?: string;
  /** The word on the button that loads it. */
  verb?: string;
  /** For a value that has no button of its own to copy it. */
  canCopy?: boolean;
  /** More buttons. */
  children?: ReactNode;
}

/** Stands below a large value. */
export function PartNote({ whole, isPart, name = "value", verb = "Open", canCopy, children }: PartProps) {
  const { value, isPreview, isLoading, failure } = whole;
  const size = useMemo(() => sizeInWords(value, isPreview), [value, isPreview]);
  const [ending, type] = typeof value === "string" ? ["txt", "text/plain"] : ["json", "application/json"];
  const save = (text: string) => download(`${name}.${ending}`, text, type);
  return (
    <div className="pb-part-note" data-part={isPart}>
      <span className="pb-hint">{isPart ? `This is a part of ${size}.` : size}</span>
      <span className="pb-row">
        {isPart && (
          <Button small icon={UnfoldVertical} disabled={isLoading} onClick={whole.open}>
            {isLoading ? "Loading…" : `${verb} all`}
          </Button>
        )}
        {canCopy && <CopyButton label="Copy all" text={whole.text} />}
        <IconButton
          small
          icon={Download}
          label="Download all"
          onClick={() => Promise.resolve(whole.text()).then(save, () => {})}
        />
        {children}
      </span>
      {failure && <span role="alert">The whole could not be loaded. {failure}</span>}
    </div>
  );
}

/** Text of any length. The browser lays out only the blocks in view, and its search finds the others. */
export function Blocks({ text }: { text: string }): ReactNode {
  const blocks = useMemo(() => (text.length > 2 * SHOWN_AT_FIRST ? text.match(BLOCKS) : null), [text]);
  if (!blocks) return text;
  return blocks.map((block, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: blocks never move
    <span key={at} className="pb-block">
      {block}
    </span>
  ));
}

/** A text that may be large, such as an error or a question, with no box of its own. */
export function Prose({ text: given }: { text: string }) {
  const whole = useWhole(given);
  const [shown, isPart] = shownOf(whole, whole.value);
  if (!isPart && shown.length <= SHOWN_AT_FIRST) return shown;
  return (
    <>
      <div className="pb-long">
        <Blocks text={shown} />
      </div>
      <PartNote canCopy {...{ whole, isPart }} />
    </>
  );
}

/** Stands in the place of a field until the whole has come, so that nobody types over a part. */
export function Unloaded({ whole, children }: Pick<PartProps, "whole" | "children">) {
  return (
    <div className="pb-value pb-unloaded">
      <div className={typeof whole.value === "string" ? "pb-prose" : "pb-prose pb-mono"}>
        {withoutMarks(asText(whole.value)).slice(0, SHOWN_IN_A_FIELD)}
      </div>
      <PartNote isPart canCopy verb="Edit" whole={whole}>
        {children}
      </PartNote>
    </div>
  );
}
