import { usePart } from "../studio/store";
import { send } from "../studio/transport";
import { Button, Notice } from "../ui/controls";
import { useIsOwnText } from "../versions/ownership";
import { showLine } from "./TextPanel";

export function DraftBanner() {
  const { readable } = usePart("text");
  const [problem] = usePart("problems");
  const kept = useIsOwnText() ? "Your text is kept" : "This text was left unsaved in another tab";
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
      {problem.message} {kept}, and the canvas shows the plan as it was before.
    </Notice>
  );
}
