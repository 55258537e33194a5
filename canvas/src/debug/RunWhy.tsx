import { Route } from "lucide-react";
import { recordKey, walk } from "../model/run";
import { Empty } from "../ui/controls";
import { Owners } from "./Family";
import { Few, type Scene, within } from "./parts";
import { Decision, Heading } from "./Trace";

/** Every choice and failure of a run, in order. */
export function RunWhy({ scene }: { scene: Scene }) {
  const turns = walk(scene.run).filter(({ record }) => record.error || record.rules.length > 1);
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
          {({ frame, record, path }) => (
            <div key={recordKey(path, record.lap)} className="pb-stack">
              <Heading scene={within(scene, frame.prefix)} record={record} />
              <Owners scene={scene} path={path} />
              <Decision scene={within(scene, frame.prefix)} record={record} />
            </div>
          )}
        </Few>
      </div>
    </div>
  );
}
