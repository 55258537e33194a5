import { BaseEdge, type EdgeProps, EdgeToolbar } from "@xyflow/react";
import { memo, useContext } from "react";
import { pathOf, stretched } from "./course";
import type { LineEdge } from "./elements";
import { ExtrasContext } from "./extras";
import "./line.css";

const ARROW = 7;
/** On the line itself, its tools would cover a short edge and the ends by which it is re-pointed. */
const TOOLS_ABOVE = 18;

export const Line = memo(function Line({ id, data, selected, ...ends }: EdgeProps<LineEdge>) {
  const { EdgeTools } = useContext(ExtrasContext);
  if (!data) return null;
  if (!data.course) return <g data-edge={id} data-kind={data.edge.kind} data-state={data.state} />;
  const { sourceX, sourceY, targetX, targetY } = ends;
  const [path, x, y] = pathOf(stretched(data.course, [sourceX, sourceY], [targetX, targetY]), ARROW);
  const { kind, back, all_laps } = data.edge;
  const laps = all_laps ? "all laps" : back && kind === "data" ? "previous lap" : undefined;
  return (
    <g className="pb-line" data-edge={id} data-kind={data.edge.kind} data-laps={laps} data-state={data.state}>
      <BaseEdge path={path} interactionWidth={16} />
      {laps && (
        <text x={x} y={y} className="pb-line-note">
          {laps}
        </text>
      )}
      <path className="pb-arrow" d={`M${targetX},${targetY}l${-ARROW - 1},-4.5v9z`} />
      {selected && EdgeTools && data.isOwn && (
        <EdgeToolbar edgeId={id} x={x} y={y - TOOLS_ABOVE} alignY="bottom" isVisible>
          <EdgeTools edge={data.edge} />
        </EdgeToolbar>
      )}
    </g>
  );
});
