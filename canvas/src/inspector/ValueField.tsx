/** A field for a JSON value, in the form that its schema and its present value suggest, with its type in view. */

import { Braces } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asText } from "../model/format";
import { parseJson } from "../model/json";
import type { Json } from "../model/plan";
import { IconButton } from "../ui/controls";
import { type BoxProps, Choice, Labelled, TextBox } from "./fields";
import type { Save } from "./model";
import { COMMA, converted, inferred, readAs, splitList, TYPES, type Type, typeOf } from "./types";

type Schema = Record<string, Json>;

const ALL_TYPES = Object.keys(TYPES) as Type[];

const isPlainList = (value: Json) =>
  Array.isArray(value) && JSON.stringify(splitList(value.join())) === JSON.stringify(value);
const isReference = (text: string) => /^[#＃](?:\S+|\{[^{}]*\}|\S+\[["'].*["']\]\S*)$/.test(text) && !COMMA.test(text);

function variants(schema: Schema): Schema[] {
  const all = Array.isArray(schema.anyOf) ? (schema.anyOf as Schema[]) : [schema];
  return all.filter(({ type }) => type !== "null");
}

function choicesOf(schema: Schema): Json[] {
  const each = variants(schema).map((one) => (one.type === "boolean" ? [true, false] : one.enum));
  return each.every(Array.isArray) ? (each as Json[][]).flat() : [];
}

function typesOf(schema: Schema): Type[] {
  const named = variants(schema).flatMap(({ type }) => type ?? ALL_TYPES);
  return ALL_TYPES.filter((type) => named.includes(type) || (type === "number" && named.includes("integer")));
}

/** A menu, or a list typed with commas, where one of those can hold the value. */
function shortFormOf(schema: Schema, value: Json): "choice" | "list" | null {
  const choices = choicesOf(schema);
  if (choices.length && (value === null || choices.includes(value))) return "choice";
  const items = variants(schema).find(({ type }) => type === "array")?.items as Schema | undefined;
  const holdsWords = items?.type === "string" && !typesOf(schema).includes("string");
  return holdsWords && (value === null || typeof value === "string" || isPlainList(value)) ? "list" : null;
}

interface Props extends Omit<BoxProps, "value" | "save" | "live"> {
  /** Null stands for no value. */
  value: Json;
  save: Save<Json>;
  schema?: Schema;
  title?: ReactNode;
  hint?: string;
  aside?: ReactNode;
  /** Stands in place of the value's own type. */
  typeName?: string;
}

export function ValueField({ value, save, schema = {}, title, hint, aside, typeName, ...box }: Props) {
  const [asJson, setAsJson] = useState(false);
  const [chosen, choose] = useState<Type | null>(null);
  const [allowed, short] = [typesOf(schema), shortFormOf(schema, value)];
  const form = asJson ? null : short;
  const takesText = allowed.includes("string");
  const type = value === null ? (allowed[0] ?? "string") : typeOf(value);
  // Text that looks like another type, such as the postcode "10115", was meant as text and stays so when it is edited.
  const isKeptAsText = takesText && typeof value === "string" && inferred(value, allowed) !== value;
  const wanted = chosen === type && value !== null ? chosen : isKeptAsText ? "string" : null;
  const isBroken = !takesText && typeof value === "string" && !value.match(/[#＃]/);

  function read(text: string): Json {
    if (text === "") return null;
    if (!box.literal && isReference(text.trim())) return takesText ? text : text.trim();
    if (form === "list") return /^\s*\[/.test(text) ? readAs("array", text) : splitList(text);
    return wanted ? readAs(wanted, text) : inferred(text, takesText ? allowed : ALL_TYPES);
  }

  async function changeType(to: string) {
    await save(converted(value, to as Type));
    choose(to as Type);
  }

  const spelled = form === "list" && Array.isArray(value) ? value.join(", ") : asText(value);
  const isNested = !form && (type === "array" || type === "object");
  // A lone reference has the type of whatever it reads.
  const isRead = !box.literal && typeof value === "string" && isReference(value);
  const offered = ALL_TYPES.filter((each) => each === type || allowed.includes(each));
  return (
    <Labelled
      label={title ?? box.label}
      about={hint}
      hint={
        isBroken &&
        !form && <span className="pb-refusal">This is kept as text, and is no {TYPES[allowed[0] ?? "string"]}.</span>
      }
      aside={
        <>
          {short && (
            <IconButton
              small
              icon={Braces}
              label={short === "choice" ? "Type a reference or JSON" : "Type JSON"}
              className="pb-button pb-on-hover"
              aria-pressed={asJson}
              onClick={() => setAsJson(!asJson)}
            />
          )}
          {typeName && <span className="pb-type">{typeName}</span>}
          {!typeName && form !== "choice" && !isRead && (
            <span className="pb-type">
              {value !== null && offered.length > 1 && (takesText || type !== "string") ? (
                <Choice label={`Type of ${box.label}`} value={type} save={changeType}>
                  {offered.map((each) => (
                    <option key={each} value={each}>
                      {TYPES[each]}
                    </option>
                  ))}
                </Choice>
              ) : (
                TYPES[takesText ? type : (allowed[0] ?? type)]
              )}
            </span>
          )}
          {aside}
        </>
      }
    >
      {form === "choice" ? (
        <Choice label={box.label} value={JSON.stringify(value)} save={(choice) => save(parseJson(choice))}>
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
          placeholder={box.placeholder || (form === "list" ? "one, two, three" : isNested ? "JSON" : "")}
          mono={box.mono || isNested}
          live={takesText && type === "string"}
          respelled={takesText && allowed.length > 1}
          value={value === null ? "" : isNested && spelled.length > 40 ? asText(value, 2) : spelled}
          save={async (text) => save(read(text))}
        />
      )}
    </Labelled>
  );
}
