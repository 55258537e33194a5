import { ReactFlowProvider } from "@xyflow/react";
import { useMemo, useState } from "react";
import { RouteCounts } from "../coverage/RouteCounts";
import type { InnerView } from "../model/generated";
import type { PlanView } from "../model/plan";
import { useBoard } from "./board";
import type { Overlay } from "./elements";
import { type Chosen, Graph } from "./Graph";
import { FOLDED } from "./unfolding";

interface ViewerProps {
  view: PlanView;
  inner: InnerView;
  height: number;
  counts: Overlay["counts"];
}

/** A read-only graph in the flow of a page, which the wheel therefore scrolls. */
export function Viewer({ view, inner, height, counts }: ViewerProps) {
  const [chosen, setChosen] = useState<Chosen>({ steps: [], edge: null });
  const overlay = useMemo(() => ({ counts }), [counts]);
  const [unfolding, setUnfolding] = useState(FOLDED);
  const board = useBoard({ view, ...inner }, overlay, unfolding);
  return (
    <div className="pb pb-viewer" style={{ height }}>
      <ReactFlowProvider>
        <Graph
          board={board}
          overlay={overlay}
          chosen={chosen}
          onChoose={setChosen}
          onUnfold={setUnfolding}
          flow={{ preventScrolling: false }}
        >
          {counts && <RouteCounts board={board} counts={counts} />}
        </Graph>
      </ReactFlowProvider>
    </div>
  );
}
