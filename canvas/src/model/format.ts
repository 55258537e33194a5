import { isFile, onlyFiles } from "../files/model";
import { isMapping } from "./json";
import type { Json } from "./plan";
import { withoutMarks } from "./previews";
import type { Usage } from "./run";

const LINE_LENGTH = 300;
const RESULT_LENGTH = 40;

const shortened = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

export const asText = (value: Json, indent?: number) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

/** As `asText`, but a file is its name and a preview has no marks. An input's text may stand for its files. */
export function inWords(value: Json): string {
  const files = onlyFiles(value);
  if (files.length) return files.map(({ name }) => name).join(", ");
  const text = asText(value);
  const hasFile = typeof value !== "string" && text.includes('"$file"');
  return withoutMarks(hasFile ? JSON.stringify(value, (_, part) => (isFile(part) ? part.name : part)) : text);
}

/** Those of a graph's state or update that holds messages alone. */
function messagesIn(value: Json): Record<string, Json>[] {
  const messages = (value as Record<string, Json> | null)?.messages;
  return Array.isArray(messages) && Object.keys(value as object).length === 1 ? (messages as never) : [];
}

const endOf = (value: Json) => messagesIn(value).at(-1) ?? {};

/** What the model answered, if the value is a conversation that ends with that. */
export function replyIn(value: Json): string | undefined {
  const { role, content, tool_calls: calls } = endOf(value);
  const isAsking = Array.isArray(calls) && calls.length > 0;
  return role === "assistant" && !isAsking && typeof content === "string" && content ? content : undefined;
}

/** Tools that were called together answer as one. */
export function lastMessage(value: Json): string | undefined {
  const messages = messagesIn(value);
  const results = messages.slice(messages.findLastIndex((each) => each?.role !== "tool") + 1);
  if (results.length > 1) {
    const said = results.map(
      ({ name, content }) => `${asText(name ?? "tool")}: ${shortened(asText(content ?? ""), RESULT_LENGTH)}`,
    );
    const mayBeMore = typeof messages.at(-results.length - 1) === "string"; // a note on those that are left out
    return `${mayBeMore ? "Results" : count(results.length, "result")} · ${said.join(" · ")}`;
  }
  const { role, content, tool_calls: calls } = endOf(value);
  if (typeof role !== "string" || typeof content !== "string") return undefined;
  const names = (Array.isArray(calls) ? calls : []).map((call) => (call as Record<string, Json> | null)?.name);
  return `${role}: ${withoutMarks(content) || (names.length ? `calls ${names.join(", ")}` : "")}`;
}

/** The start of a value, short enough for a row or a card whatever its size. */
export const oneLine = (value: Json) =>
  (lastMessage(value) ?? inWords(value)).slice(0, LINE_LENGTH).replace(/\s+/g, " ") || '""';

export const count = (amount: number, noun: string) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export function duration({ started, ended }: { started: number | null; ended: number | null }): string {
  if (started === null || ended === null) return "";
  const seconds = ended - started;
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function tokens({ input_tokens, output_tokens }: Usage): string {
  return input_tokens === null || output_tokens === null
    ? "tokens unknown"
    : count(input_tokens + output_tokens, "token");
}

export function cost(usage: Usage): string {
  if (usage.cost === null) return "cost unknown";
  return usage.cost > 0 && usage.cost < 0.0001 ? "<$0.0001" : `$${usage.cost.toFixed(usage.cost < 1 ? 4 : 2)}`;
}

/** A step's arguments, named if there are several. */
export function inputLine(args: Json): string {
  if (!isMapping(args)) return args === null ? "" : oneLine(args);
  const named = Object.entries(args);
  return named.map(([name, value]) => (named.length > 1 ? `${name}: ` : "") + oneLine(value)).join(", ");
}

/** The start of a value for a sentence, with quotation marks if it is text. */
export function quote(value: Json, length = 200): string {
  const short = shortened(inWords(value), length);
  return typeof value === "string" ? `"${short}"` : short;
}
