/** The `tools` and `approve` of a step, chosen by ticking. */

import { Hand } from "lucide-react";
import { useEffect, useState } from "react";
import { Labelled, Switch } from "../inspector/fields";
import { change, report, useAhead } from "../inspector/model";
import { splitList } from "../inspector/types";
import type { Offerable, StepView, ToolView } from "../model/generated";
import type { Json } from "../model/plan";
import { usePart } from "../studio/store";
import { send } from "../studio/transport";
import { offeredName } from "./turns";
import "./agents.css";

export const TICKED = ["tools", "approve"];
const MANY = 20;
const GROUPS = { workspace: "Your tools", mcp: "MCP servers", "built-in": "Built in", plan: "Your plans" };

export const offersTools = (tool: ToolView) =>
  tool.origin === "built-in" && TICKED.every((name) => tool.parameters.some((each) => each.name === name));

/** It mirrors `plan/offered.py`. */
function namesIn(value: Json | undefined, known: Offerable[]): string[] {
  const listed = typeof value === "string" ? splitList(value) : value && value !== true ? [value].flat() : [];
  return listed.map((each) => {
    const name = offeredName(each).trim();
    const isIt = (other: string) => other.toLowerCase() === name.toLowerCase();
    return (known.find((tool) => isIt(tool.name)) ?? known.find((tool) => tool.aliases.some(isIt)))?.name ?? name;
  });
}

export function ToolTicks({ step }: { step: StepView }) {
  const [known, setKnown] = useState<Offerable[] | null>(null);
  const catalog = usePart("tools");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a changed tool file changes the list
  useEffect(() => void send("offerable").then((listed) => setKnown(listed ?? [])), [catalog]);
  return known && <Ticks step={step} known={known} />;
}

function Ticks({ step, known }: { step: StepView; known: Offerable[] }) {
  const [sought, seek] = useState("");
  const listed = namesIn(step.named?.tools, known);
  const saved = { tools: listed, approve: step.named?.approve === true ? listed : namesIn(step.named?.approve, known) };
  const set = (name: string, value: Json) => change({ op: "set_argument", step: step.id, name, value });
  const [{ tools, approve }, save] = useAhead(saved, async (wanted) => {
    if (wanted.tools.join() !== tools.join()) await set("tools", wanted.tools);
    // `approve: true` goes on standing for all the tools.
    const isAll = step.named?.approve === true && wanted.tools.every((name) => wanted.approve.includes(name));
    if (!isAll && wanted.approve.join() !== approve.join())
      await set("approve", wanted.approve.length ? wanted.approve : null);
  }) as [typeof saved, (wanted: typeof saved) => Promise<unknown>];
  const toggled = (names: string[], name: string, isOn: boolean) =>
    isOn ? [...names, name] : names.filter((each) => each !== name);
  const offer = (name: string, isOn: boolean) =>
    save({ tools: toggled(tools, name, isOn), approve: toggled(approve, name, isOn && step.named?.approve === true) });
  const missing = [...new Set([...tools, ...approve])].filter((name) => !known.some((each) => each.name === name));
  const groups: [string, Pick<Offerable, "name" | "description">[]][] = [
    ["Not found", missing.map((name) => ({ name, description: "" }))],
    ...Object.entries(GROUPS).map(([origin, title]): [string, Offerable[]] => [
      title,
      known.filter((each) => each.origin === origin && each.name.toLowerCase().includes(sought.toLowerCase())),
    ]),
  ];
  return (
    <Labelled label="tools" about={tools.length ? tools.join(", ") : "Tick those that the model may call."}>
      {known.length > MANY && (
        <input
          className="pb-input"
          aria-label="Find a tool"
          placeholder="Find a tool"
          value={sought}
          onChange={(event) => seek(event.target.value)}
        />
      )}
      <fieldset className="pb-ticks" aria-label="Tools that the model may call">
        {groups.map(([title, members]) => [
          members.length > 0 && <h4 key={title}>{title}</h4>,
          members.map(({ name, description }) => (
            <div key={name} className="pb-row" title={description}>
              <Switch label={name} value={[...tools, ...approve].includes(name)} save={(isOn) => offer(name, isOn)} />
              <span className="pb-hint pb-clip pb-grow">{description}</span>
              {tools.includes(name) && (
                <label className="pb-switch pb-tick-approval" title="Each call waits for a person">
                  <input
                    type="checkbox"
                    aria-label={`Approve each call of ${name}`}
                    checked={approve.includes(name)}
                    onChange={({ target }) => report(save({ tools, approve: toggled(approve, name, target.checked) }))}
                  />
                  <Hand /> ask first
                </label>
              )}
            </div>
          )),
        ])}
      </fieldset>
    </Labelled>
  );
}
