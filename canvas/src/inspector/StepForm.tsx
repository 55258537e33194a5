import { Copy, Plus, Power, Trash2, X } from "lucide-react";
import { deleteSteps, duplicate, switchSteps } from "../editing/actions";
import { asText, count } from "../model/format";
import type { StepView } from "../model/generated";
import { jsonOrText } from "../model/json";
import { split } from "../model/paths";
import type { Json, Origin } from "../model/plan";
import { ProblemList, useProblemsOf } from "../problems/Problems";
import { usePart } from "../studio/store";
import { EditToolButton } from "../tools/ToolDialog";
import { Button, IconButton, Notice } from "../ui/controls";
import { ToolIcon } from "../ui/icons";
import { Arguments } from "./Arguments";
import { ConditionBuilder } from "./ConditionBuilder";
import { Choice, Labelled, LineInput, Section, Switch, TextBox } from "./fields";
import { GroupFields } from "./GroupFields";
import { change, report, type Save, useAhead } from "./model";
import { Routes } from "./Routes";
import { StepList } from "./StepList";

const ORIGINS: Record<Origin, string> = { "built-in": "Built in", workspace: "Your tools", mcp: "MCP servers" };

const setter = (step: StepView, key: keyof StepView) => (value: Json) =>
  change({ op: "set_step", step: step.id, key, value });
const noteOf = (...notes: unknown[]) => notes.filter(Boolean).join(" · ");

export function StepForm({ step, rename }: { step: StepView; rename: Save<string> }) {
  const tools = usePart("tools");
  const tool = tools.find(({ name }) => name === step.tool);
  return (
    <>
      <header className="pb-inspector-head">
        <ToolIcon tool={step.tool} origin={step.group ? "built-in" : (tool?.origin ?? null)} />
        <LineInput
          className="pb-title-input"
          label="Step name"
          placeholder="Name this step"
          live
          value={step.name}
          save={setter(step, "name")}
        />
        <IconButton
          icon={Power}
          label={step.disabled ? "Switch the step on" : "Switch the step off"}
          aria-pressed={Boolean(step.disabled)}
          onClick={() => switchSteps([step.id])}
        />
        <IconButton icon={Copy} label="Duplicate step" onClick={duplicate} />
        <IconButton icon={Trash2} label="Delete step" onClick={() => deleteSteps([step.id])} />
      </header>
      <div className="pb-stack pb-inspector-top">
        <div className="pb-pair">
          {step.group ? (
            <p className="pb-hint pb-group-label">A group of steps</p>
          ) : (
            <Choice label="Tool" value={step.tool} save={setter(step, "tool")}>
              {!tool && <option value={step.tool}>{step.tool ? `${step.tool} (unknown)` : "Choose a tool…"}</option>}
              {[...Map.groupBy(tools, ({ origin }) => origin)].map(([origin, listed]) => (
                <optgroup key={origin} label={ORIGINS[origin]}>
                  {listed.map(({ name }) => (
                    <option key={name}>{name}</option>
                  ))}
                </optgroup>
              ))}
            </Choice>
          )}
          <div className="pb-id">
            <span aria-hidden>#</span>
            <LineInput
              label="Step id"
              title="Changing it rewrites every reference to it"
              value={split(step.id)[1]}
              save={rename}
            />
          </div>
        </div>
        {tool?.description && (
          <p className="pb-hint pb-prose pb-tool-doc" title={tool.description}>
            {tool.description}
          </p>
        )}
        <EditToolButton tool={step.tool} />
        {step.disabled === true && (
          <Notice>This step is switched off. Runs skip it, and the steps that need it.</Notice>
        )}
        <ProblemList problems={useProblemsOf(step.id) ?? []} />
      </div>
      {step.group ? (
        <GroupFields step={step.id} group={step.group} />
      ) : (
        <Section title="Arguments">
          <Arguments step={step} tool={tool} />
        </Section>
      )}
      <RoutesSection step={step} />
      <Flow step={step} />
      <Safeguards step={step} />
      <Section title="Notes" open={Boolean(step.description || step.output)} note={step.description}>
        <Labelled label="Why it is here" hint="The solver reads this, and so does anyone you show the plan to.">
          <TextBox label="Description" literal live value={step.description} save={setter(step, "description")} />
        </Labelled>
        <Labelled label="What it should yield">
          <TextBox label="What it should yield" literal live value={step.output} save={setter(step, "output")} />
        </Labelled>
      </Section>
    </>
  );
}

function Flow({ step }: { step: StepView }) {
  const note = noteOf(
    step.depends_on.length && `after ${step.depends_on.join(", ")}`,
    step.join === "any" && "joins any",
    step.for_each && `each of ${step.for_each}`,
    step.save_as && `saves #${step.save_as}`,
  );
  return (
    <Section title="Flow" open={Boolean(note)} note={note || "order, lists, saved name"}>
      <Labelled label="Also wait for">
        <StepList
          label="Also wait for"
          none="Only what it refers to"
          except={step.id}
          ids={step.depends_on}
          save={setter(step, "depends_on")}
        />
      </Labelled>
      <Labelled label="Run when" hint={step.join === "any" && "A step that did not run reads as empty."}>
        <Choice label="Run when" value={step.join} save={setter(step, "join")}>
          <option value="all">All that it needs is done</option>
          <option value="any">Any that it needs is done</option>
        </Choice>
      </Labelled>
      <div className="pb-pair">
        <Labelled label="For each #item of">
          <TextBox label="For each" placeholder="#list" value={step.for_each ?? ""} save={setter(step, "for_each")} />
        </Labelled>
        <Labelled label="Also save as">
          <LineInput
            label="Save as"
            placeholder="name"
            value={step.save_as ?? ""}
            save={(name) => setter(step, "save_as")(name.trim().replace(/^#/, ""))}
          />
        </Labelled>
      </div>
      {step.for_each && (
        <Labelled label="If an item fails" hint={step.item_errors !== "fail" && "If every item fails, the step fails."}>
          <Choice label="If an item fails" value={step.item_errors} save={setter(step, "item_errors")}>
            <option value="fail">Fail the step</option>
            <option value="skip">Leave it out of the list</option>
            <option value="blank">Give null in its place</option>
          </Choice>
        </Labelled>
      )}
    </Section>
  );
}

function Safeguards({ step }: { step: StepView }) {
  const [accept, saveAccept] = useAhead(step.accept, setter(step, "accept"));
  const note = noteOf(
    accept && "checked",
    step.retries && `${step.retries + 1} tries`,
    step.timeout && `${asText(step.timeout)} s`,
    step.approve && "approval",
    step.on_error.length && `on error ${step.on_error.join(", ")}`,
  );
  const [head = "", ...onward] = step.on_error;
  const number = (key: "retries" | "timeout") => (text: string) => setter(step, key)(jsonOrText(text.trim()));
  return (
    <Section title="Safeguards" open={Boolean(note)} note={note || "checks, retries, approval"}>
      <Switch label="Ask a person before it runs" value={step.approve} save={setter(step, "approve")} />
      {accept ? (
        <Labelled
          label="Accept the output only if it"
          aside={<IconButton small icon={X} label="Remove the check" onClick={() => report(saveAccept(null))} />}
        >
          <ConditionBuilder name="Accept" condition={accept} save={saveAccept} />
        </Labelled>
      ) : (
        <div>
          <Button small icon={Plus} onClick={() => report(saveAccept({ contains: "" }))}>
            Check the output
          </Button>
        </div>
      )}
      <div className="pb-pair">
        <Labelled label="Retries">
          <LineInput
            label="Retries"
            inputMode="numeric"
            placeholder="0"
            value={String(step.retries || "")}
            save={number("retries")}
          />
        </Labelled>
        <Labelled label="Time-out, seconds">
          <LineInput
            label="Time-out, seconds"
            inputMode="decimal"
            placeholder={step.group ? "none" : "120"}
            value={asText(step.timeout ?? "")}
            save={number("timeout")}
          />
        </Labelled>
      </div>
      <Labelled label="If it fails" hint={step.on_error.some((id) => id !== "END") && "There, #error is the message."}>
        <StepList
          label="If it fails"
          none="Fail the run"
          end="End this path only"
          ids={step.on_error}
          save={setter(step, "on_error")}
        />
      </Labelled>
      {step.error_repeat !== null && (
        <Labelled
          label={`Times to go back to #${head}`}
          hint={onward.length ? `After that, a failure leads to ${onward.join(", ")}.` : "After that, the run fails."}
        >
          <LineInput
            label="Times to go back"
            inputMode="numeric"
            value={String(step.error_repeat)}
            save={(text) => setter(step, "on_error")([{ to: head, repeat: jsonOrText(text.trim()) }, ...onward])}
          />
        </Labelled>
      )}
    </Section>
  );
}

/** A planner's round has no routes. */
function RoutesSection({ step }: { step: StepView }) {
  if (usePart("round")) return null;
  return (
    <Section title="Routes" note={count(step.rules.length, "rule")}>
      <Routes step={step} />
    </Section>
  );
}
