import { Braces, X } from "lucide-react";
import { useRef, useState } from "react";
import { Choice, Labelled, LineInput } from "../inspector/fields";
import { change, report } from "../inspector/model";
import { splitList } from "../inspector/types";
import { ValueField } from "../inspector/ValueField";
import type { ParameterView } from "../model/generated";
import { type Json, jsonOrText } from "../model/json";
import { IconButton } from "../ui/controls";
import {
  fieldsOf,
  isBuildable,
  itemsOf,
  KINDS,
  type Kind,
  kindOf,
  othersOf,
  type Schema,
  type SchemaField,
  withField,
  withKeyword,
  withKind,
  withName,
  withNewField,
  withoutField,
  withRequired,
} from "./schema";
import "./prompts.css";

type Path = (string | null)[];

/** A part of the schema, with the way to change it. */
interface Place {
  schema: Schema;
  path: Path;
  /** With `renaming`, the engine makes the change, and rewrites the references too. */
  update: (make: (schema: Schema) => Schema, renaming?: { path: Path; to: string }) => Promise<unknown>;
}

const titleOf = (path: Path) => path.filter((key) => key !== null).join(".");

const itemsAt = ({ schema, path, update }: Place): Place => ({
  schema: itemsOf(schema),
  path: [...path, null],
  update: (make, renaming) => update((list) => ({ ...list, items: make(itemsOf(list)) }), renaming),
});

export function SchemaBuilder({ step, parameter, value }: { step: string; parameter: ParameterView; value: Json }) {
  const [asJson, setAsJson] = useState(false);
  // Each change builds on the one before it, though the server may not have answered that yet.
  const [ahead, setAhead] = useState<Schema | null>(null);
  const latest = useRef({ schema: {} as Schema, waiting: 0 });
  const save = (value: Json) => change({ op: "set_argument", step, name: parameter.name, value });
  const fits = isBuildable(value);
  const schema = ahead ?? ((fits && value) || {});
  if (!latest.current.waiting) latest.current.schema = schema as Schema;
  const toggle = (
    <IconButton
      small
      icon={Braces}
      label="Type the schema as JSON"
      aria-pressed={asJson}
      onClick={() => setAsJson(!asJson)}
    />
  );
  if (asJson || !fits) {
    const hint = fits ? parameter.description : "Fields cannot show this one, so it is edited as JSON.";
    return (
      <ValueField
        label="schema"
        hint={hint}
        schema={parameter.schema}
        value={value}
        save={save}
        aside={fits && toggle}
      />
    );
  }
  const update: Place["update"] = async (make, renaming) => {
    const next = make(latest.current.schema);
    latest.current.schema = next;
    latest.current.waiting++;
    if (!renaming) setAhead(next);
    try {
      if (renaming) await change({ op: "rename_field", of: step, ...renaming });
      else await save(Object.keys(next).join() === "type" ? null : next);
    } finally {
      if (!--latest.current.waiting) setAhead(null);
    }
  };
  const root = { schema: schema as Schema, path: [], update };
  const isList = kindOf(root.schema) === "array";
  return (
    <Labelled
      label="schema"
      about={isList ? "A list, in which each item has these fields." : "The fields of the reply."}
      aside={toggle}
    >
      <Fields place={isList ? itemsAt(root) : root} />
    </Labelled>
  );
}

function Fields({ place }: { place: Place }) {
  const within = titleOf(place.path);
  const add = async (name: string) => name.trim() && place.update((schema) => withNewField(schema, name.trim()));
  return (
    <div className="pb-schema">
      {fieldsOf(place.schema).map((field, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps its focus through a rename
        <FieldRow key={at} field={field} holder={place} />
      ))}
      <LineInput
        label={within ? `New field of ${within}` : "New field"}
        placeholder="+ Add a field by name"
        value=""
        adds
        save={add}
      />
    </div>
  );
}

function FieldRow({ field, holder }: { field: SchemaField; holder: Place }) {
  const path = [...holder.path, field.name];
  const title = titleOf(path);
  const position = fieldsOf(holder.schema).findIndex(({ name }) => name === field.name);
  // While its rename is under way, the row still shows the old name, and the field is found by its position.
  const current = (schema: Schema) => {
    const fields = fieldsOf(schema);
    return fields.find(({ name }) => name === field.name) ?? fields[position] ?? field;
  };
  const place: Place = {
    schema: field.schema,
    path,
    update: (make, renaming) =>
      holder.update((schema) => withField(schema, current(schema).name, make(current(schema).schema)), renaming),
  };
  async function rename(typed: string) {
    const to = typed.trim();
    if (to === field.name) return;
    if (!to) throw new Error("A field needs a name.");
    // A name that the engine would refuse must not get into a later change.
    withNewField(holder.schema, to);
    await holder.update((schema) => withName(schema, field.name, to), { path, to });
  }
  const others = othersOf(field.schema);
  return (
    <fieldset className="pb-schema-field" aria-label={`Field ${title}`}>
      <div className="pb-row">
        <LineInput
          className="pb-schema-name"
          label="Field name"
          title="Changing it rewrites every reference to it"
          value={field.name}
          save={rename}
        />
        <IconButton
          small
          icon={X}
          label={`Remove ${title}`}
          onClick={() => report(holder.update((schema) => withoutField(schema, current(schema).name)))}
        />
      </div>
      <Typed place={place} label={`Type of ${title}`}>
        <label className="pb-schema-required">
          <input
            type="checkbox"
            aria-label={`${title} is required`}
            checked={field.required}
            onChange={({ target: { checked } }) =>
              report(holder.update((schema) => withRequired(schema, current(schema).name, checked)))
            }
          />
          required
        </label>
        <LineInput
          label={`Description of ${title}`}
          placeholder="What the model should put here"
          value={String(field.schema.description ?? "")}
          save={(text) => place.update((schema) => withKeyword(schema, "description", text))}
        />
      </Typed>
      {others.length > 0 && <span className="pb-hint">Also set in the JSON: {others.join(", ")}</span>}
    </fieldset>
  );
}

/** A type's menu, and under it what that type needs: choices, the type of its items, or fields. */
function Typed({ place, label, children }: { place: Place; label: string; children?: React.ReactNode }) {
  const [kind, title] = [kindOf(place.schema), titleOf(place.path)];
  const choose = (to: string) => place.update((schema) => withKind(schema, to as Kind));
  return (
    <>
      <div className="pb-schema-type">
        {!children && <span className="pb-hint">Each item is</span>}
        <Choice label={label} value={kind} save={choose}>
          {Object.entries(KINDS).map(([each, words]) => (
            <option key={each} value={each}>
              {words}
            </option>
          ))}
        </Choice>
        {children}
      </div>
      {kind === "choice" && (
        <LineInput
          label={`Choices of ${title}`}
          placeholder="one, two, three"
          value={spelled((place.schema.enum ?? []) as string[])}
          save={async (text) => place.update((schema) => ({ type: "string", ...schema, enum: choicesIn(text) }))}
        />
      )}
      {kind === "array" && <Typed place={itemsAt(place)} label={`${label}'s items`} />}
      {kind === "object" && <Fields place={place} />}
    </>
  );
}

/** With commas, unless a choice holds one itself. */
const spelled = (choices: string[]) =>
  JSON.stringify(splitList(choices.join())) === JSON.stringify(choices) ? choices.join(", ") : JSON.stringify(choices);

function choicesIn(text: string): string[] {
  if (!text.trim().startsWith("[")) return [...new Set(splitList(text))];
  const listed = jsonOrText(text);
  if (!Array.isArray(listed)) throw new Error('Write the choices with commas, or as a list such as ["a, b", "c"].');
  return listed.map(String);
}
