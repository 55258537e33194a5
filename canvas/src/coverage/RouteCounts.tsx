import { useViewport, ViewportPortal } from "@xyflow/react";
import type { Overlay } from "../graph/elements";
import { type Boxes, INLET_Y, startOf } from "../graph/geometry";
import { laneOf, pathOf } from "../graph/routing";
import { edgeId, type PlanView } from "../model/plan";
import "./coverage.css";

const LEAST_ZOOM = 0.35;

/** How many cases took each route, on its edge. The figures keep their size, since a whole plan is drawn small. */
export function RouteCounts({ view, boxes, counts }: { view: PlanView; boxes: Boxes; counts: Overlay["counts"] }) {
  const scale = 1 / Math.min(1, Math.max(LEAST_ZOOM, useViewport().zoom));
  const labels = view.edges.map((edge) => {
    const { card, handle } = startOf(edge, boxes);
    const [count, source, target] = [counts?.[card]?.[handle], boxes.get(card), boxes.get(edge.target)];
    if (count === undefined || !source || !target) return null;
    const from = { sourceX: source.x + source.width, sourceY: source.y + (source.outlets[handle] ?? 0) };
    const [, x, y] = pathOf(edge, { ...from, targetX: target.x, targetY: target.y + INLET_Y }, laneOf(edge, boxes));
    const transform = `translate(${x}px, ${y}px) translate(-50%, -50%) scale(${scale})`;
    return (
      <span key={edgeId(edge)} className="pb-route-count" data-missed={!count} style={{ transform }} aria-hidden>
        {count.toLocaleString()}
      </span>
    );
  });
  return <ViewportPortal>{labels}</ViewportPortal>;
}
