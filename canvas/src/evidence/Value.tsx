import { Code } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { FileCard } from "../files/FileView";
import { isFile } from "../files/model";
import { asText, count, replyIn } from "../model/format";
import type { Json } from "../model/plan";
import type { Run } from "../model/run";
import { Button, IconButton } from "../ui/controls";
import { CopyButton } from "./CopyButton";
import { mayBeMarkdown } from "./literal";
import { Markdown } from "./Markdown";
import { isBranch, Tree } from "./Tree";
import "./evidence.css";

/** Laying out megabytes of text would freeze the page. */
const SHOWN_AT_FIRST = 20_000;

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

/** Any value, whole, with its source one click away. */
export function Value({ value, isOutput, reference = null, isBare, children }: Props) {
  const text = useMemo(() => asText(value, 2), [value]);
  const [isWhole, setWhole] = useState(false);
  const [wantsSource, setSource] = useState(false);
  const canFormat = typeof value === "string" ? isOutput && mayBeMarkdown(value) : isBranch(value);
  const isFormatted = canFormat && !wantsSource;
  const isTree = isFormatted && isBranch(value);
  const hidden = isWhole || isTree ? 0 : Math.max(0, text.length - SHOWN_AT_FIRST);
  const shown = text.slice(0, text.length - hidden);
  const isCode = typeof value === "object" || canFormat;
  const buttons = (
    <div className="pb-value-buttons">
      <CopyButton text={() => text} />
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
      <div className={isFormatted ? undefined : isCode ? "pb-prose pb-mono" : "pb-prose"} data-value>
        {isTree ? (
          <Tree value={value} reference={reference} />
        ) : isFormatted ? (
          <Markdown text={shown} />
        ) : (
          shown || <i className="pb-hint">empty text</i>
        )}
      </div>
      {hidden > 0 && (
        <Button small onClick={() => setWhole(true)}>
          Show {count(hidden, "more character")}
        </Button>
      )}
      {isBare && buttons}
    </div>
  );
}

/** A run's result. Its fields are referred to through the step that gave it. Bare, a conversation is its last reply. */
export function Result({ run, isBare }: { run: Run; isBare?: boolean }) {
  const { result } = run.state;
  const reference = useMemo(() => {
    const text = isBranch(result) && asText(result);
    const step = text && [...run.latest.values()].findLast((each) => each.produced && asText(each.output) === text);
    return step ? `#${step.id}` : null;
  }, [result, run.latest]);
  return <Value isOutput value={(isBare && replyIn(result)) || result} {...{ reference, isBare }} />;
}
