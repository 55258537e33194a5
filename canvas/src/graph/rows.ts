/** Spreads a layout's columns to suit a canvas: a tall plan gets more air, and a long one breaks into rows like text. */

import { type Box, COLUMN_GAP, STEP_WIDTH } from "./geometry";

/** The canvas in a window of 1440 by 900. It is fixed, so that a plan looks the same to everyone. */
const CANVAS = { width: 1000, height: 440 };
const WIDEST_GAP = 130;
const ROW_GAP = 96;
/** A plan stays in one row while that can be shown at this zoom, or while rows would gain little. */
const READABLE_ZOOM = 0.62;
const LEAST_GAIN = 1.25;
const LEAST_COLUMNS = 3;

type Column = Box[];

/**
 * Moves the boxes, whose middles must line up in columns. Those that are `tied` stay in one row if they can.
 * A tight layout gets no more air, as it lies inside a card.
 */
export function spread(boxes: Box[], tied: Box[][], isTight: boolean) {
  const byMiddle = Map.groupBy(boxes, (box) => box.x + box.width / 2);
  const columns = [...byMiddle].sort(([a], [b]) => a - b).map(([, column]) => column);
  const place = new Map(columns.flatMap((column, index) => column.map((box) => [box, index])));
  const spans = tied.map((pair) => pair.map((box) => place.get(box) ?? 0));
  const mayBegin = columns.map((_, at) => !spans.some((span) => Math.min(...span) < at && at <= Math.max(...span)));
  const rows = rowsOf(columns, bestLength(columns, mayBegin), mayBegin);
  const length = Math.max(...rows.map((row) => row.length));
  const room = CANVAS.width / Math.min(1, CANVAS.height / heightOf(rows));
  const gap = Math.round(Math.min(isTight ? COLUMN_GAP : WIDEST_GAP, Math.max(COLUMN_GAP, room / length - STEP_WIDTH)));
  let y = 0;
  for (const row of rows) {
    const [top, bottom] = extent(row);
    for (const [index, column] of row.entries()) {
      for (const box of column) {
        box.x = index * (STEP_WIDTH + gap) + STEP_WIDTH - box.width;
        box.y += y - top;
      }
    }
    y += bottom - top + ROW_GAP;
  }
}

function bestLength(columns: Column[], mayBegin: boolean[]): number {
  const zoomAt = (length: number) =>
    Math.min(
      CANVAS.width / (length * (STEP_WIDTH + COLUMN_GAP) - COLUMN_GAP),
      CANVAS.height / heightOf(rowsOf(columns, length, mayBegin)),
    );
  let best = { length: columns.length, zoom: zoomAt(columns.length) * LEAST_GAIN };
  if (best.zoom >= READABLE_ZOOM * LEAST_GAIN) return best.length;
  for (let length = Math.min(columns.length - 1, 60); length >= LEAST_COLUMNS; length--) {
    const zoom = zoomAt(length);
    if (zoom > best.zoom) best = { length, zoom };
  }
  return best.length;
}

function rowsOf(columns: Column[], length: number, mayBegin: boolean[]): Column[][] {
  const rows = [];
  for (let start = 0; start < columns.length; ) {
    const full = start + length;
    const clean = full < columns.length ? mayBegin.lastIndexOf(true, full) : full;
    const end = clean > start ? clean : full;
    rows.push(columns.slice(start, end));
    start = end;
  }
  return rows;
}

function extent(row: Column[]): [top: number, bottom: number] {
  const boxes = row.flat();
  return [Math.min(...boxes.map((box) => box.y)), Math.max(...boxes.map((box) => box.y + box.height))];
}

const heightOf = (rows: Column[][]) =>
  rows.map(extent).reduce((sum, [top, bottom]) => sum + bottom - top + ROW_GAP, -ROW_GAP);
