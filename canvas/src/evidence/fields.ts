/** The parts of a value: how a plan refers to each, and whether a list reads best as a table. */

import type { Json } from "../model/json";
import { isMapping } from "../model/json";

const MOST_COLUMNS = 12;

/** The reference to a part of what `reference` names. Null if a plan cannot spell it. */
export function partOf(reference: string | null, key: string | number): string | null {
  if (reference === null) return null;
  if (typeof key === "number") return `${reference}[${key}]`;
  if (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(key)) return `${reference}.${key}`;
  const mark = ['"', "'"].find((each) => !key.includes(each));
  return mark && key && !/[#＃\n]/.test(key) ? `${reference}[${mark}${key}${mark}]` : null;
}

/** The columns of a list of records. Null for any other list, and for records that have little in common. */
export function columnsOf(list: Json[]): string[] | null {
  if (!list.every(isMapping)) return null;
  const keys = list.flatMap((record) => Object.keys(record));
  const columns = [...new Set(keys)];
  const isDense = keys.length * 2 > columns.length * list.length;
  return isDense && columns.length <= MOST_COLUMNS ? columns : null;
}
