import { Maximize2, Plus, X } from "lucide-react";
import { useState } from "react";
import { offersTools, TICKED, ToolTicks } from "../agents/ToolTicks";
import { asText } from "../model/format";
import type { ParameterView, StepView, ToolView } from "../model/generated";
import type { Json } from "../model/plan";
import { openLargeEditor } from "../prompts/LargeEditor";
import { ModelField } from "../prompts/ModelField";
import { SchemaBuilder } from "../prompts/SchemaBuilder";
import { send } from "../studio/transport";
import { Button, IconButton } from "../ui/controls";
import { LineInput } from "./fields";
import { change, report, type Save } from "./model";
import { ValueField } from "./ValueField";

const LONG = ["prompt", "system", "code", "task"];
const ENLARGED = [...LONG, "text"];

const focusField = (holder: HTMLElement | null) =>
  holder?.querySelector<HTMLElement>("select, input, [contenteditable]")?.focus();

/** A field for each of the tool's parameters, and for each other argument that the step has. */
export function Arguments({ step, tool }: { step: StepView; tool: ToolView | undefined }) {
  const { id, named } = step;
  // An optional argument shows once it has been set or asked for, and stays while it is emptied and typed anew.
  const [opened, setOpened] = useState<string[]>([]);
  const [asked, ask] = useState<string>();
  if (!tool || !named) {
    const save = (value: Json) => change({ op: "set_step", step: id, key: "args", value });
    return <ValueField label="args" value={step.args} save={save} />;
  }
  const setter = (name: string) => (value: Json) => change({ op: "set_argument", step: id, name, value });
  const others = Object.keys(named).filter((name) => !tool.parameters.some((each) => each.name === name));
  const unset = tool.parameters.find(({ name, required }) => required && named[name] === undefined);
  const first = unset ?? tool.parameters[0];
  const isShown = ({ name, required }: ParameterView) =>
    required ||
    (name === "model" && tool.origin === "built-in") ||
    name === first?.name ||
    Object.hasOwn(named, name) ||
    opened.includes(name);
  const keepOpen = (name: string) => setOpened([...opened, name]);
  const isTicked = (name: string) => offersTools(tool) && TICKED.includes(name);
  const fields = tool.parameters.filter(({ name }) => !isTicked(name) || name === "tools");
  const hidden = fields.filter((parameter) => !isShown(parameter));
  async function add(name: string) {
    if (named && Object.hasOwn(named, name)) throw new Error(`The step already has the argument "${name}".`);
    if (name) await setter(name)("");
  }
  return (
    <>
      {fields.filter(isShown).map((parameter) => (
        <div
          key={`${tool.name} ${parameter.name}`}
          data-autofocus={parameter === first || undefined}
          onFocusCapture={() => keepOpen(parameter.name)}
          ref={parameter.name === asked ? focusField : undefined}
        >
          {isTicked(parameter.name) ? (
            <ToolTicks step={step} />
          ) : (
            <Argument
              step={id}
              isBuiltIn={tool.origin === "built-in"}
              parameter={parameter}
              value={named[parameter.name] ?? null}
              save={setter(parameter.name)}
            />
          )}
        </div>
      ))}
      {step.may_spread && tool.parameters.length > 1 && (
        <p className="pb-hint">If {asText(step.args)} is a mapping, it fills all of these by name.</p>
      )}
      {others.map((name) => (
        <ValueField
          key={name}
          label={name}
          hint={tool.takes_others ? undefined : `Kept, but not used by ${tool.name}`}
          value={named[name] ?? null}
          save={(value) => setter(name)(value ?? "")}
          aside={<IconButton small icon={X} label={`Remove ${name}`} onClick={() => report(setter(name)(null))} />}
        />
      ))}
      {hidden.length > 0 && (
        <div className="pb-more-arguments">
          {hidden.map(({ name, description }) => (
            <Button
              key={name}
              small
              icon={Plus}
              title={description}
              aria-label={`Add ${name}`}
              onClick={() => {
                keepOpen(name);
                ask(name);
              }}
            >
              {name}
            </Button>
          ))}
        </div>
      )}
      {tool.takes_others && (
        <LineInput
          label="New argument"
          placeholder="+ Add an argument by name"
          value=""
          adds
          save={(name) => add(name.trim())}
        />
      )}
      {tool.parameters.length === 0 && !tool.takes_others && <p className="pb-hint">This tool takes no arguments.</p>}
    </>
  );
}

interface ArgumentProps {
  step: string;
  isBuiltIn: boolean;
  parameter: ParameterView;
  value: Json;
  save: Save<Json>;
}

function Argument({ step, isBuiltIn, parameter, value, save }: ArgumentProps) {
  const { name, required, description, schema, filled, default: usual } = parameter;
  if (isBuiltIn && name === "model") return <ModelField value={value} save={save} />;
  if (isBuiltIn && name === "schema") return <SchemaBuilder step={step} parameter={parameter} value={value} />;
  const text = value ?? "";
  // Typing in the small field is sent as the button is pressed, and must be in the plan before the window takes over.
  const enlarge = () => send("look").then(() => openLargeEditor({ step, name, text: asText(text), isCode: !filled }));
  return (
    <ValueField
      label={name}
      hint={description}
      schema={schema}
      placeholder={usual === null ? "" : asText(usual)}
      long={LONG.includes(name) && required}
      mono={!filled}
      literal={!filled}
      value={value}
      save={save}
      aside={
        ENLARGED.includes(name) &&
        typeof text === "string" && (
          <IconButton small icon={Maximize2} label="Open the large editor" data-enlarges={name} onClick={enlarge} />
        )
      }
    />
  );
}
