import { Copy, Layers, Trash2 } from "lucide-react";
import { deleteSteps, duplicate } from "../editing/actions";
import { count } from "../model/format";
import { INPUTS } from "../model/plan";
import { isEditable, select, usePart, useStudio } from "../studio/store";
import { request } from "../studio/transport";
import { Button, Empty } from "../ui/controls";
import { PlanForm } from "./PlanForm";
import { StepForm } from "./StepForm";
import "./inspector.css";

/** A step's form keeps its key through a rename, and with it the focus and what is being typed. */
const formKeys = new Map<string, number>();
let forms = 0;

function keyOf(id: string) {
  if (!formKeys.has(id)) formKeys.set(id, forms++);
  return formKeys.get(id) as number;
}

async function rename(name: string, typed: string) {
  const to = typed.trim().replace(/^#/, "");
  if (to === name) return;
  const wasSelected = useStudio.getState().selection.steps[0] === name;
  formKeys.set(to, keyOf(name));
  try {
    await request("rename", { name, to });
  } catch (refusal) {
    formKeys.delete(to);
    throw refusal;
  }
  const [selected = name] = useStudio.getState().selection.steps;
  if (wasSelected && selected === name) select({ steps: [to] });
  formKeys.delete(name);
}

export function Inspector() {
  const editable = useStudio(isEditable);
  const { name } = usePart("file");
  return (
    <fieldset key={name} className="pb-inspector" aria-label="Inspector" disabled={!editable}>
      <Form />
    </fieldset>
  );
}

function Form() {
  const { steps } = useStudio((state) => state.selection);
  const { step } = usePart("inspected");
  const ids = steps.filter((id) => id !== INPUTS);
  const [id] = ids;
  if (ids.length > 1) return <Several ids={ids} />;
  if (id === undefined) return <PlanForm />;
  // Until the server has heard of the selection, the form at hand is another step's.
  if (!step || keyOf(step.id) !== keyOf(id)) return null;
  return <StepForm key={keyOf(id)} step={step} rename={(to) => rename(step.id, to)} />;
}

function Several({ ids }: { ids: string[] }) {
  return (
    <Empty icon={Layers} title={`${count(ids.length, "step")} selected`}>
      <div className="pb-row">
        <Button icon={Copy} onClick={duplicate}>
          Duplicate
        </Button>
        <Button icon={Trash2} kind="danger" onClick={() => deleteSteps(ids)}>
          Delete
        </Button>
      </div>
    </Empty>
  );
}
