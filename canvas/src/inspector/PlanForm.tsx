import type { Json } from "../model/plan";
import { ProblemList, useProblemsOf } from "../problems/Problems";
import { usePart } from "../studio/store";
import { request } from "../studio/transport";
import { ChatSection } from "./ChatSection";
import { LineInput, Section, TextBox } from "./fields";
import { InputForm } from "./InputForm";
import { change } from "./model";
import { ValueField } from "./ValueField";

const setter = (key: string) => (value: Json) => change({ op: "set_plan", key, value });

export function PlanForm() {
  const { name, description, inputs, result } = usePart("settings");
  const asked = usePart("graph").inputs;
  // The canvas already invites the first step.
  const problems = useProblemsOf(null)?.filter(({ code }) => code !== "no-steps") ?? [];
  if (usePart("round"))
    return (
      <div className="pb-stack pb-pad">
        <p className="pb-hint">Select a step to change it. A round has no other settings.</p>
        <ProblemList problems={problems} />
      </div>
    );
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
          <InputForm
            // biome-ignore lint/suspicious/noArrayIndexKey: its fields must outlast a change of its name
            key={at}
            name={input.name}
            value={input.default}
            input={asked.find((each) => each.name === input.name)}
          />
        ))}
        <div className="pb-field">
          <LineInput
            label="New input"
            placeholder="+ Add an input: name = default"
            value=""
            adds
            save={(text) => request("add_input", { text })}
          />
          {inputs.length === 0 && (
            <span className="pb-hint">Steps read an input as #name. One with no default is asked for on each run.</span>
          )}
        </div>
      </Section>
      <ChatSection />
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
