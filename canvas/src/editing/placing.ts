/** Edits that put cards somewhere. */

import type { XYPosition } from "@xyflow/react";
import { foldedPoint } from "../graph/board";
import { INLET_Y } from "../graph/geometry";
import type { Edit } from "../model/generated";
import { split } from "../model/paths";
import type { XY } from "../model/plan";
import { edit } from "../studio/transport";
import type { Point } from "../ui/overlays";
import { viewUnder } from "./frames";
import { stage, useEditing } from "./state";

/** The position of a card whose inlet lies at a point of the window. */
export function positionAt(point: Point, under: string): XY | undefined {
  const [at, sheet] = [stage.flow?.screenToFlowPosition(point), stage.sheets.get(under)];
  return at && sheet && foldedPoint(sheet, [Math.round(at.x), Math.round(at.y - INLET_Y)]);
}

/** Once one card is placed by hand, all keep their places, or the rest would shift around it. */
export function unplaced(under: string): Record<string, XY> {
  const layout = viewUnder(under)?.layout ?? {};
  const { moved } = useEditing.getState();
  const astray = [...(stage.sheets.get(under)?.folded ?? [])].filter(
    ([id, { x, y }]) => !moved.has(under + id) && `${layout[id]}` !== `${[x, y]}`,
  );
  return Object.fromEntries(astray.map(([id, { x, y }]) => [under + id, [x, y]]));
}

export function withPlacesKept(change: Edit, under: string): Edit {
  const positions = unplaced(under);
  return Object.keys(positions).length ? { op: "several", edits: [{ op: "move", positions }, change] } : change;
}

export async function moveCards(positions: Map<string, XYPosition>, settled: boolean) {
  useEditing.setState(({ moved }) => ({ moved: new Map([...moved, ...positions]) }));
  if (!settled) return;
  const places = Object.fromEntries([...positions].map(([id, { x, y }]): [string, XY] => [id, [x, y]]));
  await edit({ op: "move", positions: { ...unplaced(split(Object.keys(places)[0] ?? "")[0]), ...places } });
  useEditing.setState(({ moved }) => ({ moved: new Map([...moved].filter(([id, at]) => positions.get(id) !== at)) }));
}
