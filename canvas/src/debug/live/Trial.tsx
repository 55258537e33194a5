import { FlaskRound, Pin, X } from "lucide-react";
import { recordAt } from "../../model/children";
import { duration, tokens } from "../../model/format";
import { split } from "../../model/paths";
import { isEditable, usePart, useStudio } from "../../studio/store";
import { send } from "../../studio/transport";
import { Button, IconButton, Notice } from "../../ui/controls";
import { Status } from "../../ui/icons";
import { Calls } from "../Calls";
import { Output, StepLink, within } from "../parts";
import { Decision } from "../Trace";
import { Arguments } from "../Why";
import { tryStep } from "./actions";
import { useScene } from "./panels";
import { typedOf } from "./state";

/** One step tried alone, beside what it gave in the run. It is in the dock, so the step can be edited meanwhile. */
export function TrialPanel() {
  const [trial, whole, editable] = [usePart("trial"), useScene(), useStudio(isEditable)];
  if (!trial || !whole) return null;
  const { step, lap, record, refusal } = trial;
  const [prefix, id] = split(step);
  const scene = within(whole, prefix);
  const earlier = recordAt(scene.run, id, lap);
  const figures = record ? [duration(record), record.usage && tokens(record.usage)].filter(Boolean) : [];
  return (
    <section className="pb-why pb-trial pb-pad" aria-label="Try">
      <header className="pb-row">
        <StepLink scene={scene} step={id} lap={lap} />
        <Status status={refusal ? "failed" : (record?.status ?? "running")} />
        <span className="pb-hint pb-grow pb-clip">{[...figures, "tried alone, and not stored"].join(" · ")}</span>
        {editable && record?.produced && (
          <Button small icon={Pin} onClick={() => send("pin", { step, lap, value: typedOf(record.output) })}>
            Pin this output
          </Button>
        )}
        <Button small icon={FlaskRound} title="Alt+Enter" onClick={() => tryStep(step, lap)}>
          Try again
        </Button>
        <IconButton small icon={X} label="End the try" onClick={() => send("end_trial")} />
      </header>
      <div className="pb-stack">
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        {record && <Decision scene={scene} record={record} />}
      </div>
      <div className="pb-stack">
        {earlier?.produced && <Output record={earlier} title="Output in the run" />}
        {record && <Arguments record={record} />}
        {record && <Calls scene={scene} record={record} />}
      </div>
    </section>
  );
}
