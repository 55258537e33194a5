/** The line of one edge: a plain curve, or level and upright stretches with rounded corners. */

import type { XY } from "../model/plan";

const RADIUS = 12;
const SAMPLES = 10;
const STUB = 16;

export interface Course {
  from: XY;
  to: XY;
  /** Where it turns. A plain curve has null. */
  corners: XY[] | null;
}

export const isBackward = ({ from, to }: Course) => to[0] < from[0] + 8;

/** A course that minds no card. */
export function plainCourse(from: XY, to: XY): Course {
  const curve = { from, to, corners: null };
  if (!isBackward(curve)) return curve;
  const [right, left, level] = [from[0] + STUB, to[0] - STUB, (from[1] + to[1]) / 2];
  return {
    from,
    to,
    corners: [
      [right, from[1]],
      [right, level],
      [left, level],
      [left, to[1]],
    ],
  };
}

/** The course while a card at one of its ends is being dragged: its first and last upright go with their ends. */
export function stretched({ from, to, corners }: Course, start: XY, end: XY): Course {
  const isFarOff = distance(from, start) + distance(to, end) > 2 * STUB;
  if (!corners?.length || (corners.length < 4 && isFarOff)) return plainCourse(start, end);
  const last = corners.length - 1;
  const moved = corners.map(([x, y], at): XY => {
    const shift = !isFarOff ? 0 : at < 2 ? start[0] - from[0] : at > last - 2 ? end[0] - to[0] : 0;
    return [x + shift, at === 0 ? start[1] : at === last ? end[1] : y];
  });
  return { from: start, to: end, corners: moved };
}

export function pointsOf({ from, to, corners }: Course): XY[] {
  if (corners || from[1] === to[1]) return [from, ...(corners ?? []), to];
  return Array.from({ length: SAMPLES + 1 }, (_, sample): XY => {
    const t = sample / SAMPLES;
    const [across, down] = [1.5 * t * (1 - t) + t ** 3, t * t * (3 - 2 * t)];
    return [from[0] + (to[0] - from[0]) * across, from[1] + (to[1] - from[1]) * down];
  });
}

export const stretchesOf = (points: XY[]) => points.slice(1).map((point, at): [XY, XY] => [points[at] as XY, point]);

const distance = (a: XY, b: XY) => Math.hypot(b[0] - a[0], b[1] - a[1]);

/** An SVG path that ends `short` of the target, and a point on it for a label. */
export function pathOf(course: Course, short = 0): [path: string, x: number, y: number] {
  const { from, corners } = course;
  const to: XY = [course.to[0] - short, course.to[1]];
  if (!corners?.length) {
    const middle = (from[0] + to[0]) / 2;
    return [`M${from}C${middle},${from[1]} ${middle},${to[1]} ${to}`, middle, (from[1] + to[1]) / 2];
  }
  const points = [from, ...corners, to];
  const turns = corners.map((corner, at) => {
    const [before, after] = [points[at] as XY, points[at + 2] as XY];
    const radius = Math.min(RADIUS, distance(before, corner) / 2, distance(corner, after) / 2);
    const towards = (other: XY) => corner.map((each, axis) => each + radius * Math.sign((other[axis] ?? 0) - each));
    return `L${towards(before)}Q${corner} ${towards(after)}`;
  });
  const [a, b] = stretchesOf(points).sort((one, other) => distance(...other) - distance(...one))[0] as [XY, XY];
  return [`M${from}${turns.join("")}L${to}`, (a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}
