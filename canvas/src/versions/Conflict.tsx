import { useState } from "react";
import { toast, usePart } from "../studio/store";
import { send } from "../studio/transport";
import { Button, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { Comparison } from "./Comparison";
import { useIsOwnText } from "./ownership";

const OWN = {
  notice:
    "This plan was changed elsewhere while you were editing. Nothing has been overwritten, and your changes are kept.",
  left: "Changed elsewhere",
  right: "Yours",
  theirs: "Take the other",
  mine: "Keep mine",
};
const FOUND = {
  notice: "This text was left unsaved in another tab, and the plan's file has changed since. Both are kept.",
  left: "The file",
  right: "Left in another tab",
  theirs: "Keep the file",
  mine: "Keep the unsaved text",
};

export function ConflictBanner() {
  const conflict = usePart("conflict");
  const [comparing, setComparing] = useState(false);
  const words = useIsOwnText() ? OWN : FOUND;
  if (!conflict) return null;
  const { theirs } = conflict;

  async function resolve(choice: "mine" | "theirs" | "both") {
    setComparing(false);
    const copy = await send("resolve", { choice, theirs });
    if (copy) toast(`The unsaved text is now the plan "${copy}".`, "good");
  }

  if (conflict.gone) {
    return (
      <Notice
        tone="warn"
        actions={
          <Button small onClick={() => resolve("mine")}>
            Save it again
          </Button>
        }
      >
        This plan's file was deleted or renamed elsewhere. What you see here is kept.
      </Notice>
    );
  }
  return (
    <>
      <Notice
        tone="warn"
        actions={
          <Button small onClick={() => setComparing(true)}>
            Compare and choose
          </Button>
        }
      >
        {words.notice}
      </Notice>
      {comparing && (
        <Dialog title="Two versions of this plan" width={980} onClose={() => setComparing(false)}>
          <p className="pb-hint">The one that you do not choose stays under Versions.</p>
          <div className="pb-conflict">
            <Comparison hunks={conflict.hunks} left={words.left} right={words.right} />
          </div>
          <div className="pb-actions">
            <Button onClick={() => resolve("theirs")}>{words.theirs}</Button>
            <Button onClick={() => resolve("mine")}>{words.mine}</Button>
            <Button kind="primary" title="The text on the right becomes a new plan" onClick={() => resolve("both")}>
              Keep both
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
