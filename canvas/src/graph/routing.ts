/** The line of an edge. Where a plain curve would run behind a card, it takes a free lane instead. */

import type { PlanEdge } from "../model/plan";
import { type Box, type Boxes, INLET_Y, startOf } from "./geometry";

const MARGIN = 20;
const BEND = 52;
const STUB = 14;
const RADIUS = 12;
const SAMPLES = 8;
/** The detours that an edge would make rather than run close to a card, and a loop rather than return above. */
const SQUEEZE_COST = 80;
const ABOVE_COST = 200;

export interface Ends {
  sourceX: number;
  sourceY: number;
  targetX: number;
  targetY: number;
}

const isBackward = ({ sourceX, targetX }: Ends) => targetX < sourceX + 8;

/** How much wider than data a route swings. A step's rules keep apart, with the first outermost. */
const berth = ({ kind, rule }: PlanEdge) => (rule !== null ? 6 * (3 - (rule % 3)) : kind === "error" ? 3 : 0);

/** The height at which an edge passes the cards between its ends, or null if none is in its way. */
export function laneOf(edge: PlanEdge, boxes: Boxes): number | null {
  const { card, handle } = startOf(edge, boxes);
  const [source, target] = [boxes.get(card), boxes.get(edge.target)];
  if (!source || !target) return null;
  const ends = {
    sourceX: source.x + source.width,
    sourceY: source.y + (source.outlets[handle] ?? 0),
    targetX: target.x,
    targetY: target.y + INLET_Y,
  };
  const [left, right] = [Math.min(ends.sourceX, ends.targetX), Math.max(ends.sourceX, ends.targetX)];
  const between = [...boxes.values()].filter((box) => box.x < right && box.x + box.width > left);
  if (!isBackward(ends) && !between.some((box) => crosses(ends, box))) return null;
  const margin = MARGIN + berth(edge);
  const isFree = (y: number) => between.every((box) => y <= box.y - MARGIN || y >= box.y + box.height + MARGIN);
  // Data passes above the cards, so a loop returns below them if it can.
  const detour = (y: number) =>
    Math.abs(y - ends.sourceY) +
    Math.abs(y - ends.targetY) +
    (edge.kind === "repeat" && y < ends.sourceY ? ABOVE_COST : 0);
  const beside = (gap: number) => between.flatMap((box) => [box.y - gap, box.y + box.height + gap]);
  const lanes = [
    ...[ends.sourceY, ends.targetY, ...beside(margin)].map((y) => ({ y, cost: detour(y) })),
    ...beside(MARGIN).map((y) => ({ y, cost: detour(y) + SQUEEZE_COST })),
  ];
  return lanes.sort((a, b) => a.cost - b.cost).find(({ y }) => isFree(y))?.y ?? null;
}

function crosses({ sourceX, sourceY, targetX, targetY }: Ends, box: Box): boolean {
  return Array.from({ length: SAMPLES + 1 }, (_, sample) => box.x + (box.width * sample) / SAMPLES).some((x) => {
    const along = Math.min(1, Math.max(0, (x - sourceX) / (targetX - sourceX)));
    const y = sourceY + (targetY - sourceY) * along * along * (3 - 2 * along);
    return y > box.y - MARGIN && y < box.y + box.height + MARGIN;
  });
}

/** An SVG path, and a point on it for a label. */
export function pathOf(edge: PlanEdge, ends: Ends, lane: number | null): [path: string, x: number, y: number] {
  const { sourceX, sourceY, targetX, targetY } = ends;
  const middle = (sourceX + targetX) / 2;
  const level = lane ?? (sourceY + targetY) / 2;
  const start = `M${sourceX},${sourceY}`;
  if (isBackward(ends)) {
    const [right, left] = [sourceX + STUB + berth(edge), targetX - STUB - berth(edge) / 2];
    const out = turn(right, sourceY, level, -1);
    return [`${start}${out}${turn(left, level, targetY, 1)}H${targetX}`, middle, level];
  }
  if (lane === null || targetX - sourceX < 2 * BEND) {
    return [start + curve(sourceX, sourceY, targetX, targetY), middle, (sourceY + targetY) / 2];
  }
  const enter = curve(sourceX, sourceY, sourceX + BEND, lane);
  return [`${start}${enter}H${targetX - BEND}${curve(targetX - BEND, lane, targetX, targetY)}`, middle, lane];
}

function curve(x1: number, y1: number, x2: number, y2: number): string {
  const middle = (x1 + x2) / 2;
  return `C${middle},${y1} ${middle},${y2} ${x2},${y2}`;
}

/** A U-turn at `x` from one height to another. It opens to the left (-1) or to the right (1). */
function turn(x: number, from: number, to: number, opening: -1 | 1): string {
  const radius = Math.min(RADIUS, Math.abs(to - from) / 2);
  const [inner, down] = [x + opening * radius, Math.sign(to - from) * radius];
  return `H${inner}Q${x},${from} ${x},${from + down}V${to - down}Q${x},${to} ${inner},${to}`;
}
