import { ReactFlowProvider } from "@xyflow/react";
import { useMemo, useState } from "react";
import { RouteCounts } from "../coverage/RouteCounts";
import type { PlanView } from "../model/plan";
import type { Overlay } from "./elements";
import { type Chosen, Graph } from "./Graph";
import { arrange } from "./layout";

export interface ViewerProps {
  view: PlanView;
  height: number;
  counts: Overlay["counts"];
}

/** A read-only graph in the flow of a page, which the wheel therefore scrolls. */
export function Viewer({ view, height, counts }: ViewerProps) {
  const [chosen, setChosen] = useState<Chosen>({ steps: [], edge: null });
  const boxes = useMemo(() => arrange(view), [view]);
  const overlay = useMemo(() => ({ counts }), [counts]);
  return (
    <div className="pb pb-viewer" style={{ height }}>
      <ReactFlowProvider>
        <Graph
          view={view}
          boxes={boxes}
          overlay={overlay}
          chosen={chosen}
          onChoose={setChosen}
          flow={{ preventScrolling: false }}
        >
          {counts && <RouteCounts view={view} boxes={boxes} counts={counts} />}
        </Graph>
      </ReactFlowProvider>
    </div>
  );
}
