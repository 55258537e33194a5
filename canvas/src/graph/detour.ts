/** The shortest way for an edge past cards and other edges: A* on the lines that run beside them. */

import FlatQueue from "flatqueue";
import type { XY } from "../model/plan";
import { stretchesOf } from "./course";
import type { Box } from "./geometry";

/** How far an edge keeps from a card's left, top, right and bottom. The left has arrows, and the top badges. */
const USUAL_MARGIN = [24, 26, 17, 16] as const;
const LEAST_MARGIN = [14, 17, 10, 7] as const;
/** Between edges that run side by side. */
const TRACK = 7;
/** Costs, in pixels of detour. The last two are for each pixel. */
const [BEND, SQUEEZE, OVERLAP] = [24, 1, 25];
/** A larger search would make an edit slow. */
const MOST_JUNCTIONS = 12_000;

type Axis = 0 | 1;
const AXES: Axis[] = [0, 1];

export interface Obstacle {
  points: XY[];
  /** What it costs to cross it. One that costs nothing may be followed too, as the two fork or merge. */
  toll: number;
}

/** The corners of the way, or null if there is none or the search would be too large. */
export function detour(from: XY, to: XY, boxes: Box[], obstacles: Obstacle[]): XY[] | null {
  const start: XY = [from[0] + LEAST_MARGIN[2], from[1]];
  const end: XY = [to[0] - LEAST_MARGIN[0], to[1]];
  const lines = AXES.map((axis) => linesAlong(axis, [start, end], boxes, obstacles)) as [number[], number[]];
  if (lines[0].length * lines[1].length > MOST_JUNCTIONS) return null;
  const grid = new Grid(lines);
  for (const box of boxes) {
    grid.chargeInside(grown(box, USUAL_MARGIN), SQUEEZE);
    grid.chargeInside(grown(box, LEAST_MARGIN), Infinity);
  }
  for (const { points, toll } of obstacles) {
    if (toll) for (const [a, b] of stretchesOf(points)) grid.chargeAlong(a, b, toll);
  }
  const way = grid.search(start, end);
  if (!way) return null;
  const points = [from, ...way, to];
  return way.filter((_, at) => AXES.every((axis) => points[at]?.[axis] !== points[at + 2]?.[axis]));
}

const grown = (
  { x, y, width, height }: Box,
  [left, top, right, bottom]: readonly [number, number, number, number],
): [XY, XY] => [
  [x - left, y - top],
  [x + width + right, y + height + bottom],
];

function linesAlong(axis: Axis, ends: XY[], boxes: Box[], obstacles: Obstacle[]): number[] {
  const sides = boxes.flatMap((box) => [...grown(box, USUAL_MARGIN), ...grown(box, LEAST_MARGIN)]);
  const tracks = obstacles.flatMap(({ points, toll }) =>
    stretchesOf(points).flatMap(([a, b]) => {
      if (a[axis] !== b[axis]) return [];
      return toll ? [a[axis] - TRACK, a[axis] + TRACK] : [a[axis]];
    }),
  );
  return [...new Set([...[...ends, ...sides].map((point) => point[axis]), ...tracks])].sort((a, b) => a - b);
}

/** The index of the first line that is not below `value`. */
function firstFrom(lines: number[], value: number): number {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((lines[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Junctions are numbered row by row. A link leads from a junction to the next along one axis, and has its number. */
class Grid {
  private readonly strides: XY;
  /** By link: twice its junction, plus its axis. */
  private readonly charges: Float64Array;

  constructor(private readonly lines: [number[], number[]]) {
    this.strides = [1, lines[0].length];
    this.charges = new Float64Array(2 * lines[0].length * lines[1].length);
  }

  /** Charges each link for the pixels that it runs inside the rectangle, along the axes given. */
  chargeInside([low, high]: [XY, XY], rate: number, axes = AXES) {
    for (const axis of axes) {
      const across = (1 - axis) as Axis;
      const [along, rails] = [this.lines[axis], this.lines[across]];
      const first = Math.max(0, firstFrom(along, low[axis]) - 1);
      for (let rail = firstFrom(rails, low[across] + 0.01); (rails[rail] ?? Infinity) < high[across]; rail++) {
        for (let at = first; (along[at] ?? Infinity) < high[axis]; at++) {
          const inside = Math.min(along[at + 1] ?? -Infinity, high[axis]) - Math.max(along[at] as number, low[axis]);
          if (inside > 0) this.charge(axis, at, rail, inside * rate);
        }
      }
    }
  }

  /** Charges the links that cross the stretch, and those that lie on it. */
  chargeAlong(a: XY, b: XY, toll: number) {
    for (const axis of AXES) {
      const across = (1 - axis) as Axis;
      const [low, high] = a[across] < b[across] ? [a, b] : [b, a];
      if (low[across] === high[across]) {
        const beside = (pick: typeof Math.min, gap: number) =>
          AXES.map((each) => (each === axis ? pick(a[axis], b[axis]) : a[across] + gap)) as XY;
        this.chargeInside([beside(Math.min, 1 - TRACK), beside(Math.max, TRACK - 1)], OVERLAP, [axis]);
        continue;
      }
      const rails = this.lines[across];
      for (let rail = firstFrom(rails, low[across]); (rails[rail] ?? Infinity) <= high[across]; rail++) {
        const share = ((rails[rail] as number) - low[across]) / (high[across] - low[across]);
        const at = firstFrom(this.lines[axis], low[axis] + share * (high[axis] - low[axis])) - 1;
        if (at >= 0) this.charge(axis, at, rail, toll);
      }
    }
  }

  /** The junctions of the cheapest way that begins and ends level. A state is a junction and the axis that led to it. */
  search(start: XY, end: XY): XY[] | null {
    const [first, goal] = [2 * this.junctionAt(start), this.junctionAt(end)];
    const costs = new Float64Array(this.charges.length).fill(Infinity);
    const before = new Int32Array(this.charges.length).fill(-1);
    const isSettled = new Uint8Array(this.charges.length);
    const queue = new FlatQueue();
    costs[first] = 0;
    for (let state: number | undefined = first; state !== undefined; state = queue.pop()) {
      if (isSettled[state]) continue;
      isSettled[state] = 1;
      const junction = state >> 1;
      if (junction === goal) return this.wayTo(state, before);
      const point = this.pointOf(junction);
      for (let move = 0; move < 4; move++) {
        const [axis, sign] = [(move & 1) as Axis, move & 2 ? -1 : 1];
        const line = this.lines[axis][this.indexOf(junction, axis) + sign];
        if (line === undefined) continue;
        const next = junction + sign * this.strides[axis];
        const bends = Number(axis !== (state & 1)) + Number(next === goal && axis === 1);
        const charge = this.charges[2 * Math.min(junction, next) + axis] as number;
        const cost = (costs[state] as number) + Math.abs(line - point[axis]) + charge + bends * BEND;
        if (cost >= (costs[2 * next + axis] as number)) continue;
        costs[2 * next + axis] = cost;
        before[2 * next + axis] = state;
        const across = (1 - axis) as Axis;
        queue.push(2 * next + axis, cost + Math.abs(line - end[axis]) + Math.abs(point[across] - end[across]));
      }
    }
    return null;
  }

  private charge(axis: Axis, at: number, rail: number, amount: number) {
    const link = 2 * (at * this.strides[axis] + rail * this.strides[(1 - axis) as Axis]) + axis;
    this.charges[link] = (this.charges[link] as number) + amount;
  }

  private wayTo(last: number, before: Int32Array): XY[] {
    const way: XY[] = [];
    for (let state = last; state >= 0; state = before[state] as number) way.push(this.pointOf(state >> 1));
    return way.reverse();
  }

  private junctionAt([x, y]: XY) {
    return firstFrom(this.lines[0], x) + firstFrom(this.lines[1], y) * this.strides[1];
  }

  private indexOf(junction: number, axis: Axis) {
    return axis ? Math.floor(junction / this.strides[1]) : junction % this.strides[1];
  }

  private pointOf(junction: number): XY {
    return [this.lines[0][this.indexOf(junction, 0)] as number, this.lines[1][this.indexOf(junction, 1)] as number];
  }
}
