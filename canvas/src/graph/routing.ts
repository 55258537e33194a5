/** The courses of a plan's edges. Where a plain curve would run behind a card or over an edge, it goes round. */

import type { PlanEdge, PlanView, XY } from "../model/plan";
import { type Course, isBackward, plainCourse, pointsOf, stretchesOf } from "./course";
import { detour, type Obstacle } from "./detour";
import { type Box, type Boxes, INLET_Y, STEP_WIDTH, startOf } from "./geometry";
import { isRoute, skeletonOf } from "./links";

/** A curve that passes nearer to a card seems to touch it. */
const CLEARANCE = 12;
/** What a crossing costs in pixels of detour: of edges that share no card, that share one, and that share a port. */
export const TOLL = { strangers: 2400, neighbours: 700, kin: 60 };
/** Room kept at a port whose edge has no course yet. */
const STUB = 12;
/** A larger plan is not worth a second try, and its edges look no further than `REACH` for a way. */
export const CARDS_FOR_CARE = 40;
const REACH = 120;
const USUAL_DETOUR = 450;
const TRIES = 3;

interface Wire {
  index: number;
  edge: PlanEdge;
  card: string;
  from: XY;
  to: XY;
}

interface Laid extends Wire, Course {
  points: XY[];
  bounds: Bounds;
}

type Bounds = [left: number, top: number, right: number, bottom: number];

export class Routes {
  private readonly wires: (Wire | null)[];
  private readonly boxes: Box[];
  private readonly isSmall: boolean;
  private shown = new Map<number, Laid>();
  private readonly hidden = new Map<number, Laid>();
  /** What the crossings and windings of the edges that are shown cost. It is known only for a small plan. */
  readonly tangle: number = 0;

  constructor(view: PlanView, boxes: Boxes) {
    const { standings } = skeletonOf(view);
    this.wires = view.edges.map((edge, index) => wireOf(edge, index, boxes));
    this.boxes = [...boxes.values()];
    this.isSmall = boxes.size <= CARDS_FOR_CARE;
    const wires = this.wires.flatMap((wire) => wire ?? []).sort((a, b) => lengthOf(a) - lengthOf(b));
    let order = wires.filter(({ index }) => standings[index] === "needed");
    for (let tried = 0; tried < TRIES; tried++) {
      const laid = this.layAll(order);
      const tolls = laid.map((each) => (this.isSmall ? tollOf(each, laid) : 0));
      const tangle = tolls.reduce((sum, toll) => sum + toll, 0) / 2 + 2 * windingOf(laid);
      if (!tried || tangle < this.tangle) [this.shown, this.tangle] = [new Map(laid.map(byIndex)), tangle];
      // The last edge to cross another may have been shut in by those before it, so it goes first next time.
      const trapped = laid.findLast((each, at) => each.corners && (tolls[at] as number) >= TOLL.neighbours);
      if (!trapped || trapped.index === order[0]?.index) break;
      order = [trapped, ...order.filter(({ index }) => index !== trapped.index)];
    }
    for (const wire of wires.filter(({ index }) => standings[index] === "spare")) {
      const others = [...this.shown.values()];
      const laid = this.lay(wire, others);
      (tollOf(laid, others) < TOLL.neighbours ? this.shown : this.hidden).set(wire.index, laid);
    }
  }

  /** Whether the view's edge of that index is drawn while neither of its ends is in hand. */
  shows(index: number): boolean {
    return this.shown.has(index);
  }

  /** A hidden edge gets its course only when it is asked for. */
  courseOf(index: number): Course | null {
    const wire = this.wires[index];
    if (!wire) return null;
    const laid = this.shown.get(index) ?? this.hidden.get(index) ?? this.lay(wire, [...this.shown.values()]);
    if (!this.shown.has(index)) this.hidden.set(index, laid);
    return { from: laid.from, to: laid.to, corners: laid.corners };
  }

  /** Curves between neighbouring cards come first, since they have no choice. */
  private layAll(order: Wire[]): Laid[] {
    const curves = order.map((wire) => laidAs(wire, plainCourse(wire.from, wire.to)));
    const isDirect = curves.map((curve) => curve.to[0] - curve.from[0] < STEP_WIDTH && this.isClear(curve));
    const laid = curves.filter((_, at) => isDirect[at]);
    const rest = order.filter((_, at) => !isDirect[at]);
    for (const [at, wire] of rest.entries()) laid.push(this.lay(wire, laid, this.isSmall ? rest.slice(at + 1) : []));
    return laid;
  }

  private lay(wire: Wire, others: Laid[], later: Wire[] = []): Laid {
    const curve = laidAs(wire, plainCourse(wire.from, wire.to));
    const isClear = this.isClear(curve);
    const toll = isClear ? tollOf(curve, others) : Infinity;
    if (toll < TOLL.neighbours) return curve;
    const reach = this.isSmall ? Infinity : REACH;
    const obstacles: Obstacle[] = [
      ...others
        .filter(({ bounds }) => meet(bounds, curve.bounds, reach))
        .map((each) => ({ points: each.points, toll: tollBetween(wire, each) })),
      ...later.flatMap((each) => stubsOf(each).map((points) => ({ points, toll: tollBetween(wire, each) }))),
    ];
    const near = this.boxes.filter((box) => meet(boundsOfBox(box), curve.bounds, 2 * reach));
    const corners = detour(wire.from, wire.to, near, obstacles);
    const round = corners && laidAs(wire, { ...wire, corners });
    return round && (!isClear || tollOf(round, others) < toll) ? round : curve;
  }

  private isClear(curve: Laid): boolean {
    const [left, , right] = curve.bounds;
    const passed = this.boxes.filter((box) => box.x < right && box.x + box.width > left);
    const stretches = stretchesOf(curve.points).map(boundsOf);
    return (
      !isBackward(curve) && !passed.some((box) => stretches.some((bounds) => meet(bounds, boundsOfBox(box), CLEARANCE)))
    );
  }
}

/** How much further the edges go than a loop would. One that takes the long way round is hard to follow. */
function windingOf(laid: Laid[]): number {
  const excess = laid.map(({ points, ...wire }) => {
    const length = stretchesOf(points).reduce((sum, [from, to]) => sum + lengthOf({ from, to }), 0);
    return Math.max(0, length - lengthOf(wire) - USUAL_DETOUR);
  });
  return excess.reduce((sum, each) => sum + each, 0);
}

const byIndex = (laid: Laid): [number, Laid] => [laid.index, laid];
const lengthOf = ({ from, to }: { from: XY; to: XY }) => Math.abs(to[0] - from[0]) + Math.abs(to[1] - from[1]);

function wireOf(edge: PlanEdge, index: number, boxes: Boxes): Wire | null {
  const { card, handle } = startOf(edge, boxes);
  const [source, target] = [boxes.get(card), boxes.get(edge.target)];
  if (!source || !target) return null;
  const from: XY = [source.x + source.width, source.y + (source.outlets[handle] ?? 0)];
  return { index, edge, card, from, to: [target.x, target.y + INLET_Y] };
}

function laidAs(wire: Wire, course: Course): Laid {
  const points = pointsOf(course);
  return { ...wire, corners: course.corners, points, bounds: boundsOf(points) };
}

const stubsOf = ({ from, to }: Wire): XY[][] => [
  [from, [from[0] + STUB, from[1]]],
  [[to[0] - STUB - 4, to[1]], to],
];

function tollBetween(a: Wire, b: Wire): number {
  const isAlike = isRoute(a.edge) === isRoute(b.edge) && (a.edge.kind === "route") === (b.edge.kind === "route");
  if (a.card === b.card && a.from[1] === b.from[1]) return 0;
  if (a.edge.target === b.edge.target) return isAlike ? 0 : TOLL.kin;
  return a.card === b.card || a.card === b.edge.target || b.card === a.edge.target ? TOLL.neighbours : TOLL.strangers;
}

function tollOf(laid: Laid, others: Laid[]): number {
  const near = others.filter((other) => other.index !== laid.index && meet(laid.bounds, other.bounds, 1));
  const stretches = stretchesOf(laid.points);
  return near.reduce((sum, other) => {
    const crossings = stretchesOf(other.points).filter((one) => stretches.some((each) => cross(one, each))).length;
    return sum + crossings * tollBetween(laid, other);
  }, 0);
}

function cross([a, b]: [XY, XY], [c, d]: [XY, XY]): boolean {
  const isLeft = (from: XY, to: XY, [x, y]: XY) =>
    (to[0] - from[0]) * (y - from[1]) > (to[1] - from[1]) * (x - from[0]);
  return isLeft(a, b, c) !== isLeft(a, b, d) && isLeft(c, d, a) !== isLeft(c, d, b);
}

function boundsOf(points: XY[]): Bounds {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

const boundsOfBox = ({ x, y, width, height }: Box): Bounds => [x, y, x + width, y + height];
const meet = (a: Bounds, b: Bounds, gap: number) =>
  a[0] < b[2] + gap && b[0] < a[2] + gap && a[1] < b[3] + gap && b[1] < a[3] + gap;
