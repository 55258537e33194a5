/**
 * A large value arrives as a preview, with a mark wherever something is left out. `run/inspect/previews.py` writes
 * marks. A preview may be sent back as it is, and Python then takes the whole.
 */

import { type Json, jsonOrText, parseJson } from "./json";

const SIGN = "\ufdd0";
const MARKS = /…\ufdd0(\d+):(\d*):([0-9a-f]{24})(\.[\w-]+\.\d+)?/g;
const LAST_MARK = new RegExp(`${MARKS.source}$`);

interface Mark {
  /** Those of the whole text, list or mapping. */
  bytes: number;
  /** Null for a text. */
  entries: number | null;
  address: string;
}

function markAtEnd(text: Json): Mark | undefined {
  const found = typeof text === "string" && text.includes(SIGN) && LAST_MARK.exec(text);
  if (!found) return;
  const [, bytes, entries, digest, origin = ""] = found;
  return { bytes: Number(bytes), entries: entries ? Number(entries) : null, address: digest + origin };
}

/** The mark that stands for this very value, and not for a part of it. */
function ownMark(value: Json): Mark | undefined {
  if (typeof value !== "object") return markAtEnd(value);
  const ends = Array.isArray(value) ? [value[0], value.at(-1)] : [value?.[SIGN]];
  return ends.map((each) => markAtEnd(each ?? null)).find((mark) => mark?.entries);
}

/** The value with `change` applied to each outermost part that has a mark. A text may be a preview written as JSON. */
function mapMarked(value: Json, change: (mark: Mark) => Json): Json {
  const mark = ownMark(value);
  if (mark) return change(mark);
  if (typeof value === "string") {
    const held = value.includes(SIGN) ? jsonOrText(value) : value;
    return typeof held === "object" ? JSON.stringify(mapMarked(held, change)) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => mapMarked(each, change));
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapMarked(each, change)]));
}

let isServed = true;

/** A report holds its values whole, so nothing in it is a mark. */
export function expectNoPreviews() {
  isServed = false;
}

/** There are none if the value is whole. */
export function marksOf(value: Json): Mark[] {
  const marks: Mark[] = [];
  if (isServed) mapMarked(value, (mark) => marks.push(mark));
  return marks;
}

export const entriesOf = (list: Json[]) => ownMark(list)?.entries ?? list.length;

/** A preview's text, or its JSON, with an ellipsis for each mark. */
export const withoutMarks = (text: string) =>
  text.includes(SIGN) ? text.replace(MARKS, "…").replaceAll(SIGN, "…") : text;

/** Two previews of one value read alike here, whichever events they came with. */
export const withoutOrigins = (text: string) => text.replace(MARKS, "$3");

async function fetched({ address }: Mark): Promise<[string, Json]> {
  const reply = await fetch(`planboard-values/${address}`).catch(() => {
    throw new Error("The connection to Planboard is lost.");
  });
  if (reply.ok) return [address, parseJson(await reply.text())];
  const isSentence = reply.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(isSentence ? await reply.text() : `The request was refused (${reply.status}). Reload the page.`);
}

/** It is rejected with a sentence for the person. */
export async function wholeOf(value: Json): Promise<Json> {
  const wholes = new Map(await Promise.all(marksOf(value).map(fetched)));
  return wholes.size ? mapMarked(value, ({ address }) => wholes.get(address) ?? null) : value;
}
