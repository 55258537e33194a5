/** A card's size follows from the plan alone, so nothing moves during a run. cards.css uses the same figures. */

import { type Card, INPUTS, type PlanEdge, type PlanView, type Port } from "../model/plan";

export const STEP_WIDTH = 216;
export const COLUMN_GAP = 60;
const INPUTS_WIDTH = 164;
const HEAD = 68;
const BODY = 40;
const ROW = 24;
const INPUT_ROW = 42;
const CHILDREN_ROW = 30;
/** Where the children of an open parent begin. */
export const WELL_TOP = HEAD + BODY + CHILDREN_ROW;

export interface Shape {
  width: number;
  height: number;
  /** How far below the card's top each handle lies. */
  outlets: Record<string, number>;
}

export interface Box extends Shape {
  x: number;
  y: number;
  /** The height that the children of an open parent take. */
  well?: number;
}

export type Boxes = Map<string, Box>;

export const INLET_Y = HEAD / 2;
export const portHandle = (port: Port["id"]) => String(port);

/** Whether the card's traits fit beside its only port. */
export const sharesRow = ({ ports: [port, ...others] }: Card) =>
  Boolean(port?.is_fallback && !port.ends && !port.repeat && !others.length);

export function shapesOf(view: PlanView): Map<string, Shape> {
  const shapes = new Map<string, Shape>();
  if (view.inputs.length) {
    shapes.set(INPUTS, {
      width: INPUTS_WIDTH,
      height: HEAD + view.inputs.length * INPUT_ROW,
      outlets: Object.fromEntries(view.inputs.map(({ name }, row) => [name, HEAD + (row + 0.5) * INPUT_ROW])),
    });
  }
  for (const card of view.cards) {
    const { id, traits, ports } = card;
    const top = (card.has_children ? WELL_TOP : HEAD + BODY) + (traits.length && !sharesRow(card) ? ROW : 0);
    const rows = ports.map((port, row) => [portHandle(port.id), top + (row + 0.5) * ROW]);
    const height = top + ports.length * ROW;
    shapes.set(id, {
      width: STEP_WIDTH,
      height,
      outlets: {
        output: INLET_Y,
        "new-route": height + ROW / 2,
        "new-error": height + ROW / 2,
        ...Object.fromEntries(rows),
      },
    });
  }
  return shapes;
}

/** The card and the handle at which an edge starts. */
export function startOf(edge: PlanEdge, cards: Map<string, unknown>): { card: string; handle: string } {
  if (!cards.has(edge.source)) return { card: INPUTS, handle: edge.source };
  return { card: edge.source, handle: edge.kind === "error" ? "error" : String(edge.rule ?? "output") };
}

export function boundsOf(boxes: Box[]) {
  if (!boxes.length) return { x: 0, y: 0, width: 0, height: 0 };
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}
