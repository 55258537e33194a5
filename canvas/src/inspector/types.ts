/** The type of a value, and what typed text becomes as each type. */

import { asText } from "../model/format";
import { type Json, jsonOrText } from "../model/json";

/** By their names in JSON Schema. */
export const TYPES = { string: "text", number: "number", boolean: "true or false", array: "list", object: "object" };
export type Type = keyof typeof TYPES;

export const COMMA = /[,，、\n]/;
const EXAMPLES = { number: "5", boolean: "true", array: '["Rome", "Oslo"]', object: '{"city": "Rome"}' };

export const splitList = (text: string) =>
  text
    .split(COMMA)
    .map((item) => item.trim())
    .filter(Boolean);

export function typeOf(value: Json): Type {
  if (value === null) return "string";
  if (typeof value === "bigint") return "number";
  return Array.isArray(value) ? "array" : (typeof value as Type);
}

/** What the text plainly is, among the types allowed. A code such as 007 or 12E3 is text, and so are quotes. */
export function inferred(text: string, allowed: Type[]): Json {
  const value = jsonOrText(text);
  const type = typeOf(value);
  return type === "string" || !allowed.includes(type) || (type === "number" && /e/i.test(text)) ? text : value;
}

/** Throws if the text cannot be of that type. */
export function readAs(type: Type, text: string): Json {
  if (type === "string") return text;
  const plain = text.normalize("NFKC").trim();
  const spellings = [
    text,
    plain,
    plain.toLowerCase(),
    plain.replace(/['“”‘’]/g, '"'),
    plain.replace(/^\+|^0+(?=\d)/, ""),
  ];
  const value = spellings.map(jsonOrText).find((each) => typeOf(each) === type);
  if (value !== undefined) return value;
  if (type === "boolean" && /^(yes|no)$/i.test(plain)) return /yes/i.test(plain);
  if (type === "array" && !/^[[{]/.test(plain)) return splitList(text);
  throw new Error(`This cannot be read as ${TYPES[type]}, such as ${EXAMPLES[type]}. Mend it, or choose text.`);
}

export const converted = (value: Json, type: Type): Json =>
  type === "array" && typeOf(value) !== "string" && !Array.isArray(value) ? [value] : readAs(type, asText(value));
