import { X } from "lucide-react";
import type { Json } from "../model/plan";
import { ProblemList, useProblemsOf } from "../problems/Problems";
import { usePart } from "../studio/store";
import { edit, request } from "../studio/transport";
import { IconButton } from "../ui/controls";
import { LineInput, Section, TextBox } from "./fields";
import { change } from "./model";
import { ValueField } from "./ValueField";

const setter = (key: string) => (value: Json) => change({ op: "set_plan", key, value });

export function PlanForm() {
  const { name, description, inputs, result } = usePart("settings");
  // The canvas already invites the first step.
  const problems = useProblemsOf(null)?.filter(({ code }) => code !== "no-steps") ?? [];
  return (
    <>
      <header className="pb-inspector-head">
        <LineInput
          className="pb-title-input"
          label="Plan title"
          placeholder="Name this plan"
          live
          value={name}
          save={setter("name")}
        />
      </header>
      <div className="pb-stack pb-inspector-top">
        <TextBox
          label="Plan description"
          placeholder="What it is for"
          literal
          live
          value={description}
          save={setter("description")}
        />
        <ProblemList problems={problems} />
      </div>
      <Section title="Inputs">
        {inputs.map((input, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: its fields must outlast a change of its name
          <Input key={at} name={input.name} value={input.default} />
        ))}
        <div className="pb-field">
          <LineInput
            label="New input"
            placeholder="+ Add an input: name = default"
            value=""
            save={(text) => request("add_input", { text })}
          />
          {inputs.length === 0 && (
            <span className="pb-hint">Steps read an input as #name. One with no default is asked for on each run.</span>
          )}
        </div>
      </Section>
      <Section title="Result">
        <ValueField
          label="Plan result"
          title="What a run gives"
          placeholder="The last step's output"
          hint="Type # for a step's output."
          value={result}
          save={setter("result")}
        />
      </Section>
    </>
  );
}

function Input({ name, value }: { name: string; value: Json }) {
  return (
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
      aside={
        <IconButton small icon={X} label={`Remove input ${name}`} onClick={() => edit({ op: "delete_input", name })} />
      }
      placeholder="No default: it is required"
      literal
      value={value}
      save={(changed) => change({ op: "set_input", name, default: changed })}
    />
  );
}
