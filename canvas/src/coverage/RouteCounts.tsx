import { useViewport, ViewportPortal } from "@xyflow/react";
import type { Board, Sheet } from "../graph/board";
import { pathOf } from "../graph/course";
import type { Overlay } from "../graph/elements";
import { startOf } from "../graph/geometry";
import { allLevels } from "../graph/unfolding";
import { edgeId } from "../model/plan";
import "./coverage.css";

const LEAST_ZOOM = 0.35;

/** How many cases took each route, on its edge. The figures keep their size, since a whole plan is drawn small. */
export function RouteCounts({ board, counts }: { board: Board; counts: Overlay["counts"] }) {
  const scale = 1 / Math.min(1, Math.max(LEAST_ZOOM, useViewport().zoom));
  const labels = allLevels(board.top).flatMap(({ under, view }) =>
    view.edges.map((edge, index) => {
      const { boxes, routes } = board.sheets.get(under) as Sheet;
      const { card, handle } = startOf(edge, boxes);
      const count = counts?.[under + card]?.[handle];
      const course = routes.shows(index) && routes.courseOf(index);
      if (count === undefined || !course) return null;
      const [, x, y] = pathOf(course);
      const transform = `translate(${x}px, ${y}px) translate(-50%, -50%) scale(${scale})`;
      return (
        <span
          key={under + edgeId(edge)}
          className="pb-route-count"
          data-missed={!count}
          style={{ transform }}
          aria-hidden
        >
          {count.toLocaleString()}
        </span>
      );
    }),
  );
  return <ViewportPortal>{labels}</ViewportPortal>;
}
