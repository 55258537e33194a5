/** One input of the plan: its name, its default, and its `form`. */

import { SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { asText } from "../model/format";
import type { Json, PlanInput } from "../model/plan";
import { edit, request } from "../studio/transport";
import { IconButton } from "../ui/controls";
import { Choice, Labelled, LineInput } from "./fields";
import { change } from "./model";
import { ValueField } from "./ValueField";

const KINDS = {
  text: "Text",
  number: "Number",
  boolean: "Yes or no",
  list: "List",
  json: "JSON",
  file: "File",
  files: "Several files",
};

export function InputForm({ name, value, input }: { name: string; value: Json; input?: PlanInput }) {
  const [isOpen, setOpen] = useState(false);
  const { type = "text", choices = [], label = "", help = "" } = input ?? {};
  const set = (key: string) => (value: Json) => change({ op: "set_field", name, key, value });
  const isFile = type === "file" || type === "files";
  const hasCommas = choices.some((each) => /[,，、]/.test(asText(each)));
  return (
    <div className="pb-field">
      <ValueField
        label={`Default of ${name}`}
        title={
          <LineInput
            className="pb-name-input"
            label={`Name of input ${name}`}
            value={name}
            save={(to) => request("rename", { name, to })}
          />
        }
        typeName={isFile || (value === null && type !== "text") ? KINDS[type].toLowerCase() : undefined}
        aside={
          <>
            <IconButton
              small
              icon={SlidersHorizontal}
              label={`Type, choices and label of ${name}`}
              aria-pressed={isOpen}
              onClick={() => setOpen(!isOpen)}
            />
            <IconButton
              small
              icon={X}
              label={`Remove input ${name}`}
              onClick={() => edit({ op: "delete_input", name })}
            />
          </>
        }
        placeholder={
          value === "" ? "Empty text" : isFile ? "Required, or a path in docs/" : "No default: it is required"
        }
        literal
        value={value}
        save={(changed) => change({ op: "set_input", name, default: changed })}
      />
      {isOpen && (
        <div className="pb-input-form pb-stack">
          <Labelled label="Takes">
            <Choice label={`Kind of ${name}`} value={type} save={set("type")}>
              {Object.entries(KINDS).map(([kind, words]) => (
                <option key={kind} value={kind}>
                  {words}
                </option>
              ))}
            </Choice>
          </Labelled>
          {["text", "number", "list"].includes(type) && (
            <Labelled label="Choices" about="The only values that it takes">
              <LineInput
                label={`Choices of ${name}`}
                placeholder="plain, formal"
                value={hasCommas ? asText(choices) : choices.join(", ")}
                save={set("choices")}
              />
            </Labelled>
          )}
          <Labelled label="Label">
            <LineInput label={`Label of ${name}`} placeholder={name} live value={label} save={set("label")} />
          </Labelled>
          <Labelled label="Help">
            <LineInput
              label={`Help for ${name}`}
              placeholder="A line under its control"
              live
              value={help}
              save={set("help")}
            />
          </Labelled>
        </div>
      )}
    </div>
  );
}
