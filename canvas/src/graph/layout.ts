import { Graph, layout, type OrderConstraint } from "@dagrejs/dagre";
import { INPUTS, type PlanView } from "../model/plan";
import { type Box, type Boxes, COLUMN_GAP, INLET_Y, type Shape, shapesOf } from "./geometry";
import { type Link, skeletonOf } from "./links";
import { CARDS_FOR_CARE, Routes } from "./routing";
import { spreadsOf } from "./rows";
import { slicesOf } from "./slices";

const ROW_GAP = 32;
/** Room for the status and badges on a card's top edge. */
const CLEARANCE = 18;
/** How many ways to break into rows are tried for each order of the cards. */
const SPREADS_TRIED = 4;
/** The tangle that makes a layout worth half as much. It is that of almost two crossings of unrelated edges. */
const HALVING_TANGLE = 4000;
/** The share of the best possible worth that ends the search, and how many cards it may place in all. */
const [GOOD_ENOUGH, CARDS_TRIED] = [0.84, 150];

let lastAutomatic = { key: "", boxes: new Map() as Boxes };
const innerLayouts = new WeakMap<PlanView, Boxes>();

/** Where each card lies. Those with a place in the plan's `layout` keep it, and no two overlap. */
export function arrange(view: PlanView, isInner = false): Boxes {
  const shapes = shapesOf(view);
  if (view.cards.some((card) => Object.hasOwn(view.layout, card.id))) {
    return aroundPlaced(view, shapes, skeletonOf(view).links);
  }
  if (isInner) {
    const boxes = innerLayouts.get(view) ?? automatic(view, shapes, isInner);
    innerLayouts.set(view, boxes);
    return boxes;
  }
  // Most edits change no shape and no edge that is drawn.
  const { standings } = skeletonOf(view);
  const key = JSON.stringify([[...shapes], view.edges.filter((_, at) => standings[at] !== "implied")]);
  if (key !== lastAutomatic.key) lastAutomatic = { key, boxes: automatic(view, shapes, isInner) };
  return lastAutomatic.boxes;
}

/** Loops and choices, which are harder to follow if a row ends between their ends. */
function tiesOf(view: PlanView): Link[] {
  const choosers = new Set(view.cards.filter((card) => card.ports.length > 1).map((card) => card.id));
  return view.edges
    .filter(
      ({ kind, source, back }) =>
        kind === "repeat" || (kind === "error" && back) || (kind === "route" && choosers.has(source)),
    )
    .map(({ source, target }) => [source, target]);
}

/** A small plan is laid out in several ways, until one is found in which no edges cross. */
function automatic(view: PlanView, shapes: Map<string, Shape>, isTight: boolean): Boxes {
  const [{ links }, ties] = [skeletonOf(view), tiesOf(view)];
  let best = { boxes: new Map() as Boxes, worth: 0 };
  let tried = 0;
  for (const ranked of shapes.size ? ordersOf(view, shapes, links) : []) {
    const spreads = spreadsOf(ranked, ties, isTight);
    for (const spread of spreads.slice(0, SPREADS_TRIED)) {
      if (spread.worth <= best.worth) break;
      const boxes = spread.boxes();
      if (shapes.size > CARDS_FOR_CARE) return boxes;
      const worth = spread.worth / (1 + new Routes(view, boxes).tangle / HALVING_TANGLE);
      if (worth > best.worth) best = { boxes, worth };
      tried += shapes.size;
      if (tried > CARDS_TRIED || best.worth > GOOD_ENOUGH * (spreads[0]?.worth ?? 0)) return best.boxes;
    }
  }
  return best.boxes;
}

/** The cards in columns: first by the main line alone, then with room for every route, then in any order. */
function* ordersOf(view: PlanView, shapes: Map<string, Shape>, links: Link[]): Generator<Boxes> {
  yield ranked(shapes, links, links, siblingOrder(links));
  const routes = view.edges
    .filter(
      ({ kind, source, target }) => (kind === "route" || kind === "error" || kind === "repeat") && source !== target,
    )
    .map(({ kind, source, target, back }): Link => (kind === "repeat" || back ? [target, source] : [source, target]));
  yield ranked(shapes, links, [...links, ...routes], siblingOrder(links));
  yield ranked(shapes, links, [...links, ...routes], []);
  yield ranked(shapes, links, [...links, ...routes].reverse(), []);
}

function ranked(shapes: Map<string, Shape>, main: Link[], links: Link[], order: OrderConstraint[]): Boxes {
  const leaving = Map.groupBy(main, ([source]) => source);
  const boxes: Boxes = new Map();
  let left = 0;
  for (const slice of slicesOf([...shapes.keys()], main)) {
    const graph = new Graph().setGraph({ rankdir: "LR", ranksep: COLUMN_GAP, nodesep: ROW_GAP, edgesep: 0 });
    // The prefix keeps a step called `constructor` out of the way of dagre's plain objects.
    for (const id of slice) {
      const { width, height } = shapes.get(id) as Shape;
      graph.setNode(`#${id}`, { width, height });
    }
    for (const [source, target] of links) {
      if (!graph.hasNode(`#${source}`) || !graph.hasNode(`#${target}`)) continue;
      // Branches begin side by side, right after the card from which they part.
      graph.setEdge(`#${source}`, `#${target}`, { weight: (leaving.get(source)?.length ?? 0) > 1 ? 2 : 1 });
    }
    layout(graph, { constraints: order.filter((each) => graph.hasNode(each.left) && graph.hasNode(each.right)) });
    for (const id of slice) {
      const [{ x, y }, shape] = [graph.node(`#${id}`), shapes.get(id) as Shape];
      boxes.set(id, { ...shape, x: left + Math.round(x - shape.width / 2), y: Math.round(y - shape.height / 2) });
    }
    left = Math.max(...[...boxes.values()].map(({ x, width }) => x + width)) + COLUMN_GAP;
  }
  straighten(boxes, main);
  return boxes;
}

/** Branches lie in the order of their rules. One order for the whole plan keeps the constraints free of cycles. */
function siblingOrder(links: Link[]) {
  const rank = new Map([...new Set(links.map(([, target]) => target))].map((id, index) => [id, index]));
  return links.flatMap(([source, right], index) => {
    const [sibling, left = ""] = links[index - 1] ?? [];
    const inOrder = sibling === source && (rank.get(left) ?? 0) < (rank.get(right) ?? 0);
    return inOrder ? [{ left: `#${left}`, right: `#${right}` }] : [];
  });
}

/** Levels the heads of cards that simply follow one another, where there is room. */
function straighten(boxes: Boxes, links: Link[]) {
  const leaving = Map.groupBy(links, ([source]) => source);
  const entering = Map.groupBy(links, ([, target]) => target);
  for (const [id, box] of [...boxes].sort(([, a], [, b]) => a.x - b.x)) {
    const [link, ...others] = entering.get(id) ?? [];
    const source = link && boxes.get(link[0]);
    if (!link || !source || others.length || leaving.get(link[0])?.length !== 1) continue;
    const outlet = link[0] === INPUTS ? (Object.values(source.outlets)[0] ?? 0) : INLET_Y;
    const level = { ...box, y: source.y + outlet - INLET_Y };
    const isFree = [...boxes.values()].every((other) => other === box || !overlap(level, other, ROW_GAP - 1));
    if (isFree) box.y = level.y;
  }
}

function aroundPlaced(view: PlanView, shapes: Map<string, Shape>, links: Link[]): Boxes {
  const boxes: Boxes = new Map();
  const put = (id: string, box: Box, gap: number) => {
    for (let moved = true; moved; ) {
      const other = [...boxes.values()].find((each) => overlap(box, each, gap));
      if (other) box.y = other.y + other.height + gap;
      moved = Boolean(other);
    }
    boxes.set(id, box);
  };
  const places = Object.entries(view.layout).sort(([, a], [, b]) => a[1] - b[1]);
  for (const [id, [x, y]] of places) {
    const shape = shapes.get(id);
    if (shape) put(id, { ...shape, x, y }, CLEARANCE);
  }
  for (const [id, shape] of shapes) {
    if (boxes.has(id)) continue;
    const before = links.flatMap(([source, target]) => (target === id && boxes.get(source)) || []);
    const after = links.flatMap(([source, target]) => (source === id && boxes.get(target)) || []);
    const last = before.sort((a, b) => b.x - a.x)[0];
    const first = (after.length ? after : [...boxes.values()]).sort((a, b) => a.x - b.x)[0] ?? { x: 0, y: 0 };
    const leads = after.length > 0 || id === INPUTS;
    const x = last ? last.x + last.width + COLUMN_GAP : first.x - (leads ? shape.width + COLUMN_GAP : 0);
    put(id, { ...shape, x, y: (last ?? first).y }, ROW_GAP);
  }
  return boxes;
}

function overlap(a: Box, b: Box, gap: number): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height + gap && b.y < a.y + a.height + gap;
}
