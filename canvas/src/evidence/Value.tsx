import { Code } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { FileCard } from "../files/FileView";
import { isFile } from "../files/model";
import { asText, replyIn } from "../model/format";
import type { Json } from "../model/plan";
import { withoutOrigins } from "../model/previews";
import type { Run } from "../model/run";
import { IconButton } from "../ui/controls";
import { CopyButton } from "./CopyButton";
import { mayBeMarkdown } from "./literal";
import { Markdown } from "./Markdown";
import { isBranch, Tree } from "./Tree";
import { Blocks, PartNote, SHOWN_AT_FIRST, shownOf, useWhole } from "./Whole";
import "./evidence.css";

interface Props {
  value: Json;
  /** Text that a step gave is shown as Markdown. Other text, such as a prompt, is shown as it was sent. */
  isOutput?: boolean;
  /** How a plan refers to the value, such as `#E1`. */
  reference?: string | null;
  /** With no box around it, and with its buttons below it. `children` join them. */
  isBare?: boolean;
  children?: ReactNode;
}

/** Any value, with its source one click away. Of a large one it shows a part, until the whole is opened. */
export function Value({ value: given, isOutput, reference = null, isBare, children }: Props) {
  const whole = useWhole(given);
  const { value, isPreview } = whole;
  const text = useMemo(() => asText(value, 2), [value]);
  const [wantsSource, setSource] = useState(false);
  const [shown, isCut] = shownOf(whole, text);
  const canFormat = typeof value === "string" ? isOutput && mayBeMarkdown(shown) : !isPreview && isBranch(value);
  const isFormatted = canFormat && !wantsSource;
  const isTree = isFormatted && isBranch(value);
  const isPart = isCut && !isTree;
  const isCode = typeof value === "object" || canFormat;
  const buttons = (
    <div className="pb-value-buttons">
      <CopyButton text={whole.text} />
      {canFormat && (
        <IconButton
          small
          icon={Code}
          label="Show the source"
          aria-pressed={wantsSource}
          onClick={() => setSource(!wantsSource)}
        />
      )}
      {children}
    </div>
  );
  if (isFile(value)) {
    return (
      <div data-value>
        <FileCard file={value} />
        {children && <div className="pb-value-buttons">{children}</div>}
      </div>
    );
  }
  return (
    <div className="pb-value" data-bare={isBare}>
      {!isBare && buttons}
      <div
        className={isFormatted ? undefined : isCode ? "pb-prose pb-mono" : "pb-prose"}
        data-value
        data-part={isPart}
        data-preview={isPreview}
      >
        {isTree ? (
          <Tree value={value} reference={reference} />
        ) : isFormatted ? (
          <Markdown text={shown} />
        ) : shown ? (
          <Blocks text={shown} />
        ) : (
          <i className="pb-hint">empty text</i>
        )}
      </div>
      {(isPart || text.length > SHOWN_AT_FIRST) && <PartNote {...{ whole, isPart }} name={reference?.slice(1)} />}
      {isBare && buttons}
    </div>
  );
}

/** A run's result. Its fields are referred to through the step that gave it. Bare, a conversation is its last reply. */
export function Result({ run, isBare }: { run: Run; isBare?: boolean }) {
  const { result } = run.state;
  const reference = useMemo(() => {
    const text = isBranch(result) && withoutOrigins(asText(result));
    const step =
      text &&
      [...run.latest.values()].findLast((each) => each.produced && withoutOrigins(asText(each.output)) === text);
    return step ? `#${step.id}` : null;
  }, [result, run.latest]);
  return <Value isOutput value={(isBare && replyIn(result)) || result} {...{ reference, isBare }} />;
}
