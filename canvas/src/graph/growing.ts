/** Places for cards that appear as a run goes. Each depends only on those before it, so no card ever moves. */

import type { PlanView } from "../model/plan";
import { COLUMN_GAP, STEP_WIDTH, shapesOf } from "./geometry";

const COLUMNS = 5;
const CARD_GAP = 30;
const ROW_GAP = 64;

const known = new WeakMap<PlanView, PlanView>();

/** A card stands one column after the last that leads to it, and the columns break into rows like text. */
export function placedAsAdded(view: PlanView): PlanView {
  const placed = known.get(view) ?? { ...view, layout: layoutOf(view) };
  known.set(view, placed);
  return placed;
}

function layoutOf(view: PlanView): PlanView["layout"] {
  const [shapes, entering] = [shapesOf(view), Map.groupBy(view.edges, ({ target }) => target)];
  const ranks = new Map<string, number>();
  const columns: string[][] = [];
  for (const { id } of view.cards) {
    const rank = Math.max(-1, ...(entering.get(id) ?? []).map(({ source }) => ranks.get(source) ?? -1)) + 1;
    ranks.set(id, rank);
    columns[rank] = [...(columns[rank] ?? []), id];
  }
  const places: [string, [number, number]][] = [];
  let [top, bottom] = [0, -ROW_GAP];
  for (const [rank, column] of columns.entries()) {
    if (rank % COLUMNS === 0) top = bottom + ROW_GAP;
    let y = top;
    for (const id of column) {
      places.push([id, [(rank % COLUMNS) * (STEP_WIDTH + COLUMN_GAP), y]]);
      y += (shapes.get(id)?.height ?? 0) + CARD_GAP;
    }
    bottom = Math.max(bottom, y - CARD_GAP);
  }
  return Object.fromEntries(places);
}
