import { useState } from "react";
import { toast, usePart } from "../studio/store";
import { send } from "../studio/transport";
import { Button, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { Comparison } from "./Comparison";

export function ConflictBanner() {
  const conflict = usePart("conflict");
  const [comparing, setComparing] = useState(false);
  if (!conflict) return null;

  async function resolve(choice: "mine" | "theirs" | "both") {
    setComparing(false);
    const copy = await send("resolve", { choice });
    if (copy) toast(`Your version is now the plan "${copy}".`, "good");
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
        This plan was changed elsewhere while you were editing. Nothing has been overwritten, and your changes are kept.
      </Notice>
      {comparing && (
        <Dialog title="Two versions of this plan" width={980} onClose={() => setComparing(false)}>
          <p className="pb-hint">The one that you do not choose stays under Versions.</p>
          <div className="pb-conflict">
            <Comparison hunks={conflict.hunks} left="Changed elsewhere" right="Yours" />
          </div>
          <div className="pb-actions">
            <Button onClick={() => resolve("theirs")}>Take the other</Button>
            <Button onClick={() => resolve("mine")}>Keep mine</Button>
            <Button kind="primary" title="Yours becomes a new plan" onClick={() => resolve("both")}>
              Keep both
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
