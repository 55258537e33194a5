import { Check, CircleAlert, Ellipsis, Redo2, Undo2, WifiOff } from "lucide-react";
import { Chip, IconButton } from "../ui/controls";
import { usePart, useStudio } from "./store";
import { redo, undo } from "./transport";

const TROUBLES = { draft: "Text has an error", conflict: "Conflict", unsaved: "Not saved" };

export function SaveState() {
  const { name, status, save_error } = usePart("file");
  const [isBusy, isOffline] = [useStudio((state) => state.unconfirmed > 0), useStudio((state) => state.offline)];
  if (isOffline) {
    return (
      <Chip tone="warn" icon={WifiOff} data-save="offline" title="Changes are sent once the server answers again.">
        No connection
      </Chip>
    );
  }
  if (!name || !status) return null;
  if (status !== "saved") {
    return (
      <Chip
        tone={status === "draft" ? "warn" : "bad"}
        icon={CircleAlert}
        data-save={status}
        title={save_error ?? undefined}
      >
        {TROUBLES[status]}
      </Chip>
    );
  }
  return (
    <span className="pb-saved" data-save={isBusy ? "saving" : "saved"} title={`plans/${name}.yaml`}>
      {isBusy ? <Ellipsis /> : <Check />}
      {isBusy ? "Saving" : "Saved"}
    </span>
  );
}

export function UndoRedo() {
  const { name, can_undo, can_redo } = usePart("file");
  if (!name) return null;
  return (
    <div className="pb-buttons">
      <IconButton icon={Undo2} label="Undo" disabled={!can_undo} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!can_redo} onClick={redo} />
    </div>
  );
}
