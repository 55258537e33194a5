import { Route } from "lucide-react";
import { recordKey } from "../model/run";
import { Empty } from "../ui/controls";
import { Few, type Scene } from "./parts";
import { Decision, Heading } from "./Trace";

/** Every choice and failure of a run, in order. */
export function RunWhy({ scene }: { scene: Scene }) {
  const turns = [...scene.run.records.values()].filter((record) => record.error || record.rules.length > 1);
  if (!turns.length) {
    return (
      <Empty icon={Route} title="No choices in this run so far">
        Click a step or an edge to see why it ran, or why not.
      </Empty>
    );
  }
  return (
    <div className="pb-why pb-stack pb-pad" data-why="">
      <p className="pb-hint">The run's choices and failures, in order. Click any step or edge for more.</p>
      <div className="pb-trace">
        <Few of={turns}>
          {(record) => (
            <div key={recordKey(record.id, record.lap)} className="pb-stack">
              <Heading scene={scene} record={record} />
              <Decision scene={scene} record={record} />
            </div>
          )}
        </Few>
      </div>
    </div>
  );
}
