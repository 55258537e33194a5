import { ChevronDown, Copy, Download, FilePlus2, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, Field, Notice } from "../ui/controls";
import { download } from "../ui/download";
import { below, Dialog, Menu, type MenuItem, type Point } from "../ui/overlays";
import { toast, usePart, useStudio } from "./store";
import { request, send } from "./transport";

async function downloadPlan() {
  const file = await send("download");
  if (file) download(file.name, file.text, "application/yaml");
}

async function deletePlan(title: string) {
  const deleted = await send("delete_plan");
  if (deleted === undefined) return;
  toast(`Deleted ${title}.`, "plain", { label: "Bring back", act: () => send("bring_back_plan", { deleted }) });
}

export function PlanMenu() {
  const { name } = usePart("file");
  const [view, planning] = [usePart("graph"), usePart("planning")];
  const runName = useStudio((state) => state.run?.setup.name);
  const [at, setAt] = useState<Point | null>(null);
  const [isRenaming, setRenaming] = useState(false);
  const [callers, setCallers] = useState<string | null>(null);
  const title = view.name || name || runName || (planning || view.cards.length ? "New plan" : "Studio");
  const askToDelete = async () => {
    const notice = await send("callers");
    if (notice) setCallers(notice);
    else if (notice === null) await deletePlan(title);
  };
  const items: (MenuItem | false)[] = [
    name !== null && { label: "Rename", icon: Pencil, act: () => setRenaming(true) },
    name !== null && { label: "Duplicate", icon: Copy, act: () => send("duplicate_plan") },
    (name !== null || view.cards.length > 0) && { label: "Download", icon: Download, act: downloadPlan },
    { label: "New plan", icon: FilePlus2, act: () => send("new_plan") },
    name !== null && { label: "Delete", icon: Trash2, danger: true, act: askToDelete },
  ];
  return (
    <>
      <Button
        kind="quiet"
        data-plan-menu
        aria-haspopup="menu"
        aria-label={`Plan menu: ${title}`}
        onClick={(event) => setAt(below(event.currentTarget))}
      >
        <span className="pb-clip">{title}</span>
        <ChevronDown />
      </Button>
      {at && <Menu at={at} items={items.filter((item) => item !== false)} onClose={() => setAt(null)} />}
      {isRenaming && name && <Rename title={view.name} name={name} onClose={() => setRenaming(false)} />}
      {callers && <Delete title={title} notice={callers} onClose={() => setCallers(null)} />}
    </>
  );
}

function Delete({ title, notice, onClose }: { title: string; notice: string; onClose: () => void }) {
  const confirm = () => {
    onClose();
    deletePlan(title);
  };
  return (
    <Dialog title="Other plans call this one" onClose={onClose}>
      <div className="pb-stack">
        <Notice tone="warn">{notice}</Notice>
        <div className="pb-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" onClick={confirm}>
            Delete anyway
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

function Rename({ title, name, onClose }: { title: string; name: string; onClose: () => void }) {
  const [fields, setFields] = useState({ title, name });
  const [error, setError] = useState<string | null>(null);
  return (
    <Dialog title="Rename the plan" onClose={onClose}>
      <form
        className="pb-stack"
        onSubmit={(event) => {
          event.preventDefault();
          request("rename_plan", fields).then(onClose, (refusal: Error) => setError(refusal.message));
        }}
      >
        <Field label="Title">
          <input
            className="pb-input"
            value={fields.title}
            onChange={(event) => setFields({ ...fields, title: event.target.value })}
          />
        </Field>
        <Field
          label="File name"
          hint="Its runs and the plans that call it follow. Scripts that name it need the new name."
        >
          <input
            className="pb-input"
            required
            value={fields.name}
            onChange={(event) => setFields({ ...fields, name: event.target.value })}
          />
        </Field>
        {error && <Notice tone="bad">{error}</Notice>}
        <div className="pb-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" type="submit">
            Rename
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
