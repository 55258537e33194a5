/** A field for a JSON value, in the form that its schema and its present value suggest. */

import { Braces } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asText } from "../model/format";
import { jsonOrText, parseJson } from "../model/json";
import type { Json } from "../model/plan";
import { IconButton } from "../ui/controls";
import { type BoxProps, Choice, Labelled, TextBox } from "./fields";
import type { Save } from "./model";

type Schema = Record<string, Json>;
type Form = "text" | "number" | "list" | "json" | "choice";

const COMMA = /[,，、\n]/;
const splitList = (text: string) =>
  text
    .split(COMMA)
    .map((item) => item.trim())
    .filter(Boolean);
const isPlainList = (value: Json) =>
  Array.isArray(value) && JSON.stringify(splitList(value.join())) === JSON.stringify(value);
const isReference = (text: string) => /^[#＃](?:\S+|\{[^{}]*\}|\S+\[["'].*["']\]\S*)$/.test(text) && !COMMA.test(text);

function showJson(value: Json) {
  if (typeof value === "string") return jsonOrText(value) === value ? value : JSON.stringify(value);
  return asText(value).length > 40 ? asText(value, 2) : asText(value);
}

const SPELLINGS: Record<Exclude<Form, "choice">, { show: (value: Json) => string; read: (text: string) => Json }> = {
  text: { show: (value) => asText(value), read: (text) => text },
  number: { show: (value) => asText(value), read: (text) => jsonOrText(text.trim()) },
  json: { show: showJson, read: jsonOrText },
  list: {
    show: (value) => (Array.isArray(value) ? value.join(", ") : asText(value)),
    read: (text) => (isReference(text.trim()) ? text.trim() : splitList(text)),
  },
};

function variants(schema: Schema): Schema[] {
  const all = Array.isArray(schema.anyOf) ? (schema.anyOf as Schema[]) : [schema];
  return all.filter(({ type }) => type !== "null");
}

function choicesOf(schema: Schema): Json[] {
  const each = variants(schema).map((one) => (one.type === "boolean" ? [true, false] : one.enum));
  return each.every(Array.isArray) ? (each as Json[][]).flat() : [];
}

function formOf(schema: Schema, value: Json): Form {
  const types = variants(schema).flatMap(({ type }) => type ?? "any");
  const choices = choicesOf(schema);
  if (choices.length && (value === null || choices.includes(value))) return "choice";
  const list = variants(schema).find(({ type }) => type === "array");
  if (list && !types.includes("string") && (list.items as Schema | undefined)?.type === "string") {
    if (value === null || typeof value === "string" || isPlainList(value)) return "list";
  }
  if (types.every((type) => type === "number" || type === "integer")) return "number";
  const takesText = types.includes("string") || types.includes("any");
  return takesText && (value === null || typeof value === "string") ? "text" : "json";
}

interface Props extends Omit<BoxProps, "value" | "save" | "live"> {
  /** Null stands for no value. */
  value: Json;
  save: Save<Json>;
  schema?: Schema;
  title?: ReactNode;
  hint?: string;
  aside?: ReactNode;
}

export function ValueField({ value, save, schema = {}, title, hint, aside, ...box }: Props) {
  const [asJson, setAsJson] = useState(false);
  const natural = formOf(schema, value);
  const form = asJson ? "json" : natural;
  const canSwitch =
    natural === "choice" || natural === "list" || variants(schema).some(({ type }) => type !== "string");
  const isBroken =
    form === "json" && typeof value === "string" && /^\s*[[{]/.test(value) && jsonOrText(value) === value;
  return (
    <Labelled
      label={title ?? box.label}
      about={hint}
      hint={isBroken && <span className="pb-refusal">This is not valid JSON, so it is kept as text.</span>}
      aside={
        <>
          {canSwitch && natural !== "json" && natural !== "number" && (
            <IconButton
              small
              icon={Braces}
              label={natural === "choice" ? "Type a reference or JSON" : "Type JSON"}
              className="pb-button pb-on-hover"
              aria-pressed={asJson}
              onClick={() => setAsJson(!asJson)}
            />
          )}
          {aside}
        </>
      }
    >
      {form === "choice" ? (
        <Choice label={box.label} value={JSON.stringify(value)} save={(chosen) => save(parseJson(chosen))}>
          <option value="null">{box.placeholder ? `Default (${box.placeholder})` : "Not set"}</option>
          {choicesOf(schema).map((choice) => (
            <option key={asText(choice)} value={JSON.stringify(choice)}>
              {asText(choice)}
            </option>
          ))}
        </Choice>
      ) : (
        <TextBox
          {...box}
          placeholder={box.placeholder || (form === "list" ? "one, two, three" : form === "json" ? "JSON" : "")}
          mono={box.mono || form === "json"}
          live={form === "text"}
          value={value === null ? "" : SPELLINGS[form].show(value)}
          save={(text) => save(text === "" ? null : SPELLINGS[form].read(text))}
        />
      )}
    </Labelled>
  );
}
