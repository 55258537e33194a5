import { usePart } from "../studio/store";
import { send } from "../studio/transport";
import { Button, Notice } from "../ui/controls";
import { showLine } from "./TextPanel";

export function DraftBanner() {
  const { readable } = usePart("text");
  const [problem] = usePart("problems");
  if (readable || !problem) return null;
  const line = problem.line ?? 1;
  return (
    <Notice
      tone="warn"
      actions={
        <>
          <Button small onClick={() => showLine(line)}>
            Go to line {line}
          </Button>
          <Button small onClick={() => send("discard_draft")}>
            Back to the last good text
          </Button>
        </>
      }
    >
      {problem.message} Your text is kept, and the canvas shows the plan as it was before.
    </Notice>
  );
}
