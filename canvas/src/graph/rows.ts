/** Spreads a layout's columns to suit a canvas: a tall plan gets more air, and a long one breaks into rows like text. */

import { type Box, type Boxes, COLUMN_GAP, STEP_WIDTH } from "./geometry";
import type { Link } from "./links";

/** The canvas in a window of 1440 by 900. It is fixed, so that a plan looks the same to everyone. */
const CANVAS = { width: 1008, height: 440 };
const WIDEST_GAP = 130;
const ROW_GAP = 72;
/** More zoom than this is no reason for another row, and each row must gain a little. */
const READABLE_ZOOM = 0.66;
const WORTH_OF_A_BREAK = 0.94;
/** A break in the middle of a loop or a choice hides its shape. */
const WORTH_OF_A_TORN_TIE = 0.88;
const [LEAST_COLUMNS, MOST_COLUMNS] = [2, 60];

type Column = [id: string, box: Box][];
type Rows = Column[][];

interface Spread {
  /** How well it would read if no edges crossed, from 0 to 1. */
  worth: number;
  boxes: () => Boxes;
}

/**
 * The ways to break the boxes into rows, best first. The boxes' middles must line up in columns.
 * A tight layout gets no more air, as it lies inside a card.
 */
export function spreadsOf(boxes: Boxes, ties: Link[], isTight: boolean): Spread[] {
  const byMiddle = Map.groupBy(boxes, ([, box]) => Math.round(box.x + box.width / 2));
  const columns = [...byMiddle].sort(([a], [b]) => a - b).map(([, column]) => column);
  const place = new Map(columns.flatMap((column, index) => column.map(([id]) => [id, index])));
  const isTied = columns.map(() => false);
  for (const tie of ties) {
    const ends = tie.map((id) => place.get(id) ?? 0);
    isTied.fill(true, Math.min(...ends) + 1, Math.max(...ends) + 1);
  }
  const choices = new Map([["", [] as number[]]]);
  for (let length = Math.min(columns.length - 1, MOST_COLUMNS); length >= LEAST_COLUMNS; length--) {
    for (const starts of [
      startsOf(length, isTied),
      startsOf(
        length,
        isTied.map(() => false),
      ),
    ]) {
      choices.set(starts.join(), starts);
    }
  }
  const spreads = [...choices.values()].map((starts) => {
    const rows = [0, ...starts].map((start, at) => columns.slice(start, starts[at]));
    const width = longest(rows) * (STEP_WIDTH + COLUMN_GAP) - COLUMN_GAP;
    const zoom = Math.min(READABLE_ZOOM, CANVAS.width / width, CANVAS.height / heightOf(rows));
    const torn = starts.filter((start) => isTied[start]).length;
    const loss = WORTH_OF_A_BREAK ** Math.sqrt(starts.length) * WORTH_OF_A_TORN_TIE ** Math.sqrt(torn);
    // A short row looks like a mistake, unless it is the last.
    const shortest = Math.min(...rows.map((row, at) => row.length * (at < starts.length ? 1 : 2)), longest(rows));
    const evenness = (shortest / longest(rows)) ** 0.1;
    return { worth: (zoom / READABLE_ZOOM) * loss * evenness, boxes: () => placed(rows, isTight) };
  });
  return spreads.sort((a, b) => b.worth - a.worth);
}

/** The columns at which the rows after the first begin. A row ends early rather than tear a tie. */
function startsOf(length: number, isTied: boolean[]): number[] {
  const starts = [];
  for (let start = 0; start + length < isTied.length; starts.push(start)) {
    const clean = isTied.lastIndexOf(false, start + length);
    start = clean > start ? clean : start + length;
  }
  return starts;
}

function placed(rows: Rows, isTight: boolean): Boxes {
  const room = CANVAS.width / Math.min(1, CANVAS.height / heightOf(rows));
  const fitting = (room - STEP_WIDTH) / Math.max(1, longest(rows) - 1) - STEP_WIDTH;
  const gap = Math.round(Math.min(isTight ? COLUMN_GAP : WIDEST_GAP, Math.max(COLUMN_GAP, fitting)));
  const boxes: Boxes = new Map();
  let y = 0;
  for (const row of rows) {
    const [top, bottom] = extent(row);
    for (const [index, column] of row.entries()) {
      for (const [id, box] of column) {
        boxes.set(id, { ...box, x: index * (STEP_WIDTH + gap) + STEP_WIDTH - box.width, y: box.y + y - top });
      }
    }
    y += bottom - top + ROW_GAP;
  }
  return boxes;
}

function extent(row: Column[]): [top: number, bottom: number] {
  const boxes = row.flat().map(([, box]) => box);
  return [Math.min(...boxes.map((box) => box.y)), Math.max(...boxes.map((box) => box.y + box.height))];
}

const longest = (rows: Rows) => Math.max(...rows.map((row) => row.length));
const heightOf = (rows: Rows) =>
  rows.map(extent).reduce((sum, [top, bottom]) => sum + bottom - top + ROW_GAP, -ROW_GAP);
