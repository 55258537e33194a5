/** A rule's condition in words, and the value that it tested. It mirrors `plan/conditions.py`. */

import { asText } from "../model/format";
import type { Json } from "../model/plan";
import { type Run, recordKey, type StepRecord } from "../model/run";

export type Tests = Record<string, Json>;

const QUOTE_LENGTH = 200;
const REFERENCE = /^#\{?([^\s{}#]+)\}?$/;
const PHRASES: Record<string, string> = {
  lt: "is less than",
  le: "is at most",
  gt: "is more than",
  ge: "is at least",
  schema: "fits the schema",
  python: "passes",
  tool: "passes the tool",
  judge: "is judged",
};

export const isMapping = (value: Json | undefined): value is Tests =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function expand(condition: Json): Tests {
  if (isMapping(condition)) return condition;
  return { [typeof condition === "string" && /^\s*lambda\b/.test(condition) ? "python" : "equals"]: condition };
}

export function quote(value: Json, length = QUOTE_LENGTH): string {
  const text = asText(value);
  const short = text.length > length ? `${text.slice(0, length)}…` : text;
  return typeof value === "string" ? `"${short}"` : short;
}

export function describe(condition: Json): string {
  const { of: subject, ...tests } = expand(condition);
  const parts = Object.entries(tests).map(([key, operand]) => {
    if (key === "hidden") return "meets a condition that is left out";
    if (key === "not") return `not (${describe(operand)})`;
    if (key === "any" && Array.isArray(operand)) return operand.map(describe).join(" or ");
    return `${PHRASES[key] ?? key} ${quote(operand)}`;
  });
  const words = parts.map((part) => (parts.length > 1 && part.includes(" or ") ? `(${part})` : part)).join(" and ");
  return subject === undefined ? words : `${asText(subject)} ${words}`;
}

/** The step's output, or what `of` refers to. Undefined if `of` is more than one reference. */
export function subjectOf(run: Run, record: StepRecord, condition: Json): Json | undefined {
  const { of: subject } = expand(condition);
  if (subject === undefined) return record.output;
  const [name, ...fields] = REFERENCE.exec(asText(subject))?.[1]?.split(".") ?? [];
  if (name === undefined) return undefined;
  const source = Object.hasOwn(record.sources, name) && record.sources[name];
  let value: Json | undefined;
  if (source) value = run.records.get(recordKey(...source))?.[name === "error" ? "error" : "output"];
  else if (name === record.id) value = record.output;
  else if (Object.hasOwn(run.setup.inputs, name)) value = run.setup.inputs[name];
  for (const field of fields) {
    value = Array.isArray(value) ? value[Number(field)] : isMapping(value) ? value[field] : undefined;
  }
  return value;
}
