/** Where every card lies once parents are open. An open parent grows, and pushes aside what lies right of it and below. */

import { useMemo, useRef } from "react";
import type { Plans } from "../model/children";
import type { PlanView, XY } from "../model/plan";
import { share } from "../model/share";
import type { Overlay } from "./elements";
import { type Box, type Boxes, boundsOf, WELL_TOP } from "./geometry";
import { arrange } from "./layout";
import { Routes } from "./routing";
import { FOLDED, type Level, levelsOf, type Unfolding } from "./unfolding";

/** Room around the children for the edges that swing past them. */
const PADDING = { x: 40, y: 46 };
const LEAST_WELL = { width: 480, height: 64 };

/** All that the layout depends on. An open parent whose plan is not known has null. */
interface Outline {
  view: PlanView;
  open: [step: string, inside: Outline | null][];
}

/** One level, by its own ids, in the canvas's coordinates. */
export interface Sheet {
  boxes: Boxes;
  routes: Routes;
  /** With every parent folded and in its own coordinates, which is what its plan's `layout` speaks of. */
  folded: Boxes;
  origin: XY;
}

interface Drawing {
  /** By `Level.under`. */
  sheets: Map<string, Sheet>;
  /** Every card by its name. */
  boxes: Boxes;
}

export interface Board extends Drawing {
  top: Level;
  unfolding: Unfolding;
}

export function useBoard({ view, plans, planned, drafts }: Plans, overlay: Overlay, unfolding = FOLDED): Board {
  const { run, inputs, stale } = overlay;
  const top = useMemo(
    () => levelsOf({ view, plans, planned, drafts }, { run, inputs, stale }, unfolding),
    [view, plans, planned, drafts, run, inputs, stale, unfolding],
  );
  const outline = useShared(() => outlineOf(top), [top]);
  const drawing = useMemo(() => draw(outline), [outline]);
  return useMemo(() => ({ ...drawing, top, unfolding }), [drawing, top, unfolding]);
}

/** As useMemo, but elements that come out equal keep their identity, and so are not drawn again. */
export function useShared<T>(make: () => T, dependencies: unknown[]): T {
  const last = useRef<T>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: they are the caller's
  last.current = useMemo(() => share(last.current, make()), dependencies);
  return last.current;
}

const outlineOf = ({ view, parents }: Level): Outline => ({
  view,
  open: [...parents].flatMap(([step, { isOpen, inside }]) => (isOpen ? [[step, inside && outlineOf(inside)]] : [])),
});

interface Nest {
  view: PlanView;
  folded: Boxes;
  boxes: Boxes;
  /** Each with where its coordinates begin, from its parent's corner. */
  inside: [step: string, nest: Nest, origin: XY][];
}

export function draw(outline: Outline): Drawing {
  const nest = nestOf(outline, false);
  const drawing: Drawing = { sheets: new Map(), boxes: new Map() };
  const put = (under: string, { view, boxes: local, folded, inside }: Nest, [left, top]: XY) => {
    const boxes: Boxes = new Map([...local].map(([id, box]) => [id, { ...box, x: box.x + left, y: box.y + top }]));
    drawing.sheets.set(under, { boxes, routes: routesOf(under, view, boxes), folded, origin: [left, top] });
    for (const [id, box] of boxes) drawing.boxes.set(under + id, box);
    for (const [step, each, [x, y]] of inside) {
      const parent = boxes.get(step) as Box;
      put(`${under}${step}/`, each, [parent.x + x, parent.y + y]);
    }
  };
  put("", nest, [0, 0]);
  return drawing;
}

const lastRoutes = new Map<string, { key: string; routes: Routes }>();

/** Most edits move no card and change no edge. */
function routesOf(under: string, view: PlanView, boxes: Boxes): Routes {
  const [key, last] = [JSON.stringify([[...boxes], view.edges]), lastRoutes.get(under)];
  const routes = last?.key === key ? last.routes : new Routes(view, boxes);
  lastRoutes.set(under, { key, routes });
  return routes;
}

function nestOf({ view, open }: Outline, isInner: boolean): Nest {
  const folded = arrange(view, isInner);
  const boxes: Boxes = new Map([...folded].map(([id, box]) => [id, { ...box }]));
  const inside: Nest["inside"] = [];
  for (const [step, outline] of open) {
    const [box, nest] = [boxes.get(step) as Box, outline && nestOf(outline, true)];
    const bounds = boundsOf([...(nest?.boxes.values() ?? [])]);
    const well = bounds.height ? bounds.height + 2 * PADDING.y : LEAST_WELL.height;
    const width = Math.max(LEAST_WELL.width, bounds.width + 2 * PADDING.x);
    const outlets = Object.entries(box.outlets).map(([id, y]) => [id, y > WELL_TOP ? y + well : y]);
    Object.assign(box, { width, height: box.height + well, well, outlets: Object.fromEntries(outlets) });
    const origin: XY = [Math.round((width - bounds.width) / 2) - bounds.x, WELL_TOP + PADDING.y - bounds.y];
    if (nest) inside.push([step, nest, origin]);
  }
  const opened = open.map(([step]) => step);
  push(folded, boxes, opened, "x", "width");
  push(folded, boxes, opened, "y", "height");
  return { view, folded, boxes, inside };
}

/** Whatever began beyond a parent's edge stays as far beyond it, so cards that were apart remain so. */
function push(folded: Boxes, boxes: Boxes, opened: string[], at: "x" | "y", size: "width" | "height") {
  const end = (box: Box) => box[at] + box[size];
  const parents = opened.map((step) => [folded.get(step), boxes.get(step)] as [Box, Box]);
  for (const [id, was] of [...folded].sort(([, a], [, b]) => a[at] - b[at])) {
    const shifts = parents.map(([before, now]) => (end(before) <= was[at] ? end(now) - end(before) : 0));
    (boxes.get(id) as Box)[at] += Math.max(0, ...shifts);
  }
}

/** Where a point of the canvas would lie in the sheet's own coordinates, with every parent folded. */
export function foldedPoint({ boxes, folded, origin }: Sheet, [x, y]: XY): XY {
  const back = (point: number, start: number, at: "x" | "y", size: "width" | "height") => {
    const shifts = [...folded].map(([id, was]) => {
      const now = boxes.get(id) ?? was;
      return now.well && now[at] + now[size] <= point ? now[at] + now[size] - start - was[at] - was[size] : 0;
    });
    return point - start - Math.max(0, ...shifts);
  };
  return [back(x, origin[0], "x", "width"), back(y, origin[1], "y", "height")];
}
