import { Code, FilePlus2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Problem } from "../model/generated";
import { toast, useStudio } from "../studio/store";
import { request } from "../studio/transport";
import { Button, Field, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import {
  closeTool,
  editTool,
  isOwnTool,
  mayEditTools,
  type Naming,
  showTool,
  useToolDialog,
  writeTool,
} from "./opening";
import { ToolEditor } from "./ToolEditor";

const UNKNOWN = /"([^"]+)", and there is no such tool/;

export function ToolDialog() {
  const { naming, editing } = useToolDialog();
  const [isUnsaved, setUnsaved] = useState(false);
  if (naming) return <NewTool {...naming} />;
  if (!editing) return null;
  const { file, tool } = editing;
  const close = () => {
    closeTool();
    const back = { label: "Open", act: () => showTool(file, tool) };
    if (isUnsaved)
      toast(`Your changes to tools/${file} are kept, but runs do not use them until you save.`, "warn", back);
  };
  return (
    <Dialog title="Edit a tool" width={1180} onClose={close}>
      <ToolEditor key={file} name={file} tool={tool} onRenamed={(to) => showTool(to, tool)} onUnsaved={setUnsaved} />
    </Dialog>
  );
}

function NewTool({ name: suggested, step, onMade }: Naming) {
  const [name, setName] = useState(suggested);
  const [error, setError] = useState<string>();
  const [isAsked, setAsked] = useState(false);
  const create = async (event: FormEvent) => {
    event.preventDefault();
    setAsked(true);
    try {
      showTool(await request("new_tool", { name, step }), name.trim());
      onMade?.(name.trim());
    } catch (refusal) {
      setError((refusal as Error).message);
      setAsked(false);
    }
  };
  return (
    <Dialog title="New tool" onClose={closeTool}>
      <form className="pb-stack" onSubmit={create}>
        <Field label="Tool name" hint="A tool is a Python function. It gets a file of its own in the tools folder.">
          <input
            className="pb-input"
            placeholder="look_up_order"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        {error && <Notice tone="bad">{error}</Notice>}
        <div className="pb-actions">
          <Button onClick={closeTool}>Cancel</Button>
          <Button kind="primary" type="submit" disabled={isAsked || !name.trim()}>
            Create
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

export function EditToolButton({ tool }: { tool: string }) {
  if (!useStudio(mayEditTools) || !isOwnTool(tool)) return null;
  return (
    <div>
      <Button small icon={Code} onClick={() => editTool(tool)}>
        Edit the tool's code
      </Button>
    </div>
  );
}

export function WriteToolButton({ problem: { code, message, step } }: { problem: Problem }) {
  const tool = code === "unknown-tool" && UNKNOWN.exec(message)?.[1];
  if (!useStudio(mayEditTools) || !tool) return null;
  return (
    <Button small icon={FilePlus2} onClick={() => writeTool(tool, step ?? undefined)}>
      {message.includes("cannot be loaded") ? "Mend or write the tool" : "New tool"}
    </Button>
  );
}
