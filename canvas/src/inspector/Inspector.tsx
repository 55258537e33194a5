import { Copy, Group, Layers, Trash2 } from "lucide-react";
import { deleteSteps, duplicate, groupSelection } from "../editing/actions";
import { count } from "../model/format";
import { split } from "../model/paths";
import { edgeId, INPUTS } from "../model/plan";
import { isEditable, select, usePart, useStudio } from "../studio/store";
import { request } from "../studio/transport";
import { Button, Empty } from "../ui/controls";
import { EdgeForm } from "./EdgeForm";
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
  const id = typed.trim().replace(/^#/, "");
  const to = split(name)[0] + id;
  if (to === name) return;
  formKeys.set(to, keyOf(name));
  // The selection follows within the very update that takes the old id away, before anything is drawn.
  const stopFollowing = useStudio.subscribe(({ parts, selection }, before) => {
    const wasDropped = before.selection.steps[0] === name && selection.steps.length === 0;
    if (wasDropped && parts.inspected?.step?.id === to) select({ steps: [to] });
  });
  try {
    await request("rename", { name, to: id });
    formKeys.delete(name);
  } catch (refusal) {
    formKeys.delete(to);
    throw refusal;
  } finally {
    stopFollowing();
  }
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
  const { steps, edge } = useStudio((state) => state.selection);
  const { step } = usePart("inspected");
  const ids = steps.filter((id) => split(id)[1] !== INPUTS);
  const [id] = ids;
  if (edge) return <EdgeForm key={edgeId(edge)} edge={edge} />;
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
        <Button icon={Group} onClick={groupSelection}>
          Group
        </Button>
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
