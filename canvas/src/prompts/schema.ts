/** A JSON Schema as a list of fields. Each change touches only its own keyword, so all the others stay. */

import type { Json } from "../model/json";
import { isMapping } from "../model/json";

export type Schema = { [keyword: string]: Json };

export const KINDS = {
  string: "text",
  choice: "choice",
  number: "number",
  integer: "whole number",
  boolean: "true or false",
  array: "list",
  object: "object",
  any: "anything",
};
export type Kind = keyof typeof KINDS;

export interface SchemaField {
  name: string;
  schema: Schema;
  required: boolean;
}

const SHOWN = ["type", "description", "enum", "items", "properties", "required"];
/** With these, the fields alone would not say what the schema means. */
const COMPOUND = /^(\$ref|\$defs|definitions|(any|one|all)Of|not|if|const|prefixItems|patternProperties|dependen.*)$/;

const isWords = (value: Json) => Array.isArray(value) && value.every((each) => typeof each === "string");
const without = (schema: Schema, ...keys: string[]): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([key]) => !keys.includes(key)));
const propertiesOf = (schema: Schema) => (schema.properties ?? {}) as Record<string, Schema>;
const requiredOf = (schema: Schema) => (schema.required ?? []) as string[];

function isPlain(schema: Json): boolean {
  if (!isMapping(schema) || Object.keys(schema).some((key) => COMPOUND.test(key))) return false;
  const { type, description = "", enum: choices, items, properties, required } = schema;
  const isNamed = typeof type === "string" && Object.hasOwn(KINDS, type) && !["choice", "any"].includes(type);
  const kind = kindOf(schema);
  return (
    (type === undefined || isNamed) &&
    typeof description === "string" &&
    (choices === undefined || (isWords(choices) && (type ?? "string") === "string")) &&
    (items === undefined || (kind === "array" && isPlain(items))) &&
    (required === undefined || (kind === "object" && isWords(required))) &&
    (properties === undefined ||
      (kind === "object" && isMapping(properties) && Object.values(properties).every(isPlain)))
  );
}

/** Whether the value can be shown as fields: no schema yet, an object, or a list of objects. */
export function isBuildable(value: Json): boolean {
  if (value === null) return true;
  if (!isMapping(value) || !isPlain(value)) return false;
  return !Object.keys(value).length || kindOf(kindOf(value) === "array" ? itemsOf(value) : value) === "object";
}

export function kindOf(schema: Schema): Kind {
  if (schema.enum) return "choice";
  return (schema.type ?? (schema.properties || schema.required ? "object" : schema.items ? "array" : "any")) as Kind;
}

export const itemsOf = (schema: Schema) => (schema.items ?? {}) as Schema;
export const othersOf = (schema: Schema) => Object.keys(without(schema, ...SHOWN));

/** A name that is only required is a field too. */
export function fieldsOf(schema: Schema): SchemaField[] {
  const [described, required] = [new Map(Object.entries(propertiesOf(schema))), requiredOf(schema)];
  return [...new Set([...described.keys(), ...required])].map((name) => ({
    name,
    schema: described.get(name) ?? {},
    required: required.includes(name),
  }));
}

/** Text or a list that is empty takes the keyword out. */
export const withKeyword = (schema: Schema, keyword: string, value: string | string[]): Schema =>
  value.length ? { ...schema, [keyword]: value } : without(schema, keyword);

/** Fields or choices go along into a list and back out of it. */
export function withKind(schema: Schema, kind: Kind): Schema {
  const [was, rest] = [kindOf(schema), without(schema, "type", "enum", "items", "properties", "required")];
  if (kind === was) return schema;
  if (kind === "array") {
    const items = was === "any" ? { type: "string" } : without(schema, "description", "title");
    return { type: "array", ...without(rest, ...Object.keys(items)), items };
  }
  if (was === "array" && kindOf(itemsOf(schema)) === kind) return { ...itemsOf(schema), ...rest };
  if (kind === "choice") return { type: "string", ...rest, enum: [] };
  return kind === "any" ? rest : { type: kind, ...rest };
}

export const withField = (schema: Schema, name: string, field: Schema): Schema => ({
  ...schema,
  properties: { ...propertiesOf(schema), [name]: field },
});

export function withRequired(schema: Schema, name: string, required: boolean): Schema {
  const others = requiredOf(schema).filter((each) => each !== name);
  const kept = Object.hasOwn(propertiesOf(schema), name) ? schema : withField(schema, name, {});
  return withKeyword(kept, "required", required ? [...others, name] : others);
}

export function withNewField(schema: Schema, name: string): Schema {
  if (fieldsOf(schema).some((each) => each.name === name)) throw new Error(`There is already a field named "${name}".`);
  if (/["#＃{}｛｝]/.test(name)) throw new Error('A field needs a name, with no #, " or braces in it.');
  return withRequired(withField({ type: "object", ...schema }, name, { type: "string" }), name, true);
}

export function withoutField(schema: Schema, name: string): Schema {
  const properties = without(propertiesOf(schema), name);
  const rest = without(withRequired(schema, name, false), ...(Object.keys(properties).length ? [] : ["properties"]));
  return rest.properties ? { ...rest, properties } : { type: "object", ...rest };
}

/** As the engine's `rename_field` leaves it. */
export function withName(schema: Schema, name: string, to: string): Schema {
  const renamed = (each: string) => (each === name ? to : each);
  const properties = Object.entries(propertiesOf(schema)).map(([key, field]) => [renamed(key), field]);
  const named = schema.properties ? { ...schema, properties: Object.fromEntries(properties) } : schema;
  return withKeyword(named, "required", requiredOf(schema).map(renamed));
}
