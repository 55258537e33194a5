import { Graph, layout } from "@dagrejs/dagre";
import { INPUTS, type PlanView } from "../model/plan";
import { type Box, type Boxes, COLUMN_GAP, INLET_Y, type Shape, shapesOf, startOf } from "./geometry";
import { spread } from "./rows";

const ROW_GAP = 44;
/** Room for the status and badges on a card's top edge. */
const CLEARANCE = 14;

type Link = [source: string, target: string];

let lastAutomatic = { key: "", boxes: new Map() as Boxes };
const innerLayouts = new WeakMap<PlanView, Boxes>();

/** Where each card lies. Those with a place in the plan's `layout` keep it, and no two overlap. */
export function arrange(view: PlanView, isInner = false): Boxes {
  const shapes = shapesOf(view);
  const links = linksOf(view, shapes);
  if (view.cards.some((card) => Object.hasOwn(view.layout, card.id))) return aroundPlaced(view, shapes, links);
  const ties = tiesOf(view);
  if (isInner) {
    const boxes = innerLayouts.get(view) ?? automatic(shapes, links, ties, isInner);
    innerLayouts.set(view, boxes);
    return boxes;
  }
  // Most edits change no shape and no edge.
  const key = JSON.stringify([[...shapes], links, ties]);
  if (key !== lastAutomatic.key) lastAutomatic = { key, boxes: automatic(shapes, links, ties, isInner) };
  return lastAutomatic.boxes;
}

/** The edges that decide the layout. Those that only skip ahead are left out, or they would bend the main line. */
function linksOf(view: PlanView, shapes: Map<string, Shape>): Link[] {
  const forward = view.edges.filter((edge) => edge.kind !== "repeat" && edge.source !== edge.target);
  const next = new Map([...shapes.keys()].map((id) => [id, new Set<string>()]));
  for (const edge of forward) next.get(startOf(edge, shapes).card)?.add(edge.target);
  return [...next].flatMap(([source, targets]) => {
    const further = new Set(targets.size > 1 ? [...targets].flatMap((id) => [...(next.get(id) ?? [])]) : []);
    for (const id of further) for (const after of next.get(id) ?? []) further.add(after);
    const isOnCycle = further.has(source);
    return [...targets].filter((id) => isOnCycle || !further.has(id)).map((id): Link => [source, id]);
  });
}

/** Loops and choices, whose edges would cross if a row ended between their ends. */
function tiesOf(view: PlanView): Link[] {
  const choosers = new Set(view.cards.filter((card) => card.ports.length > 1).map((card) => card.id));
  return view.edges
    .filter(({ kind, source }) => kind === "repeat" || (kind === "route" && choosers.has(source)))
    .map(({ source, target }) => [source, target]);
}

function automatic(shapes: Map<string, Shape>, links: Link[], ties: Link[], isTight: boolean): Boxes {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: COLUMN_GAP, nodesep: ROW_GAP });
  // The prefix keeps a step called `constructor` out of the way of dagre's plain objects.
  for (const [id, { width, height }] of shapes) graph.setNode(`#${id}`, { width, height });
  for (const [source, target] of links) graph.setEdge(`#${source}`, `#${target}`, {});
  layout(graph, { constraints: siblingOrder(links) });
  const boxes: Boxes = new Map();
  for (const [id, shape] of shapes) {
    const { x, y } = graph.node(`#${id}`);
    boxes.set(id, { ...shape, x: Math.round(x - shape.width / 2), y: Math.round(y - shape.height / 2) });
  }
  straighten(boxes, links);
  const tied = ties.map((ids) => ids.flatMap((id) => boxes.get(id) ?? []));
  if (boxes.size) spread([...boxes.values()], tied, isTight);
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
