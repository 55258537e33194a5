import { ArrowDown, ArrowUp, CornerDownRight, Plus, Repeat, X } from "lucide-react";
import type { RuleView, StepView } from "../model/generated";
import { jsonOrText } from "../model/json";
import { Button, IconButton } from "../ui/controls";
import { ConditionBuilder } from "./ConditionBuilder";
import { LineInput } from "./fields";
import { change, report, type Save, useAhead } from "./model";
import { END, StepList } from "./StepList";

const isFallback = (rule: RuleView) => rule.when === null && !rule.repeat;

/** The step's rules, in the order that they are tried. */
export function Routes({ step }: { step: StepView }) {
  const [rules, save] = useAhead(step.rules, (rules) => change({ op: "set_rules", step: step.id, rules }));
  const fallback = rules.findIndex(isFallback);
  const when = { equals: step.outputs.find((output) => !rules.some((rule) => rule.when?.equals === output)) ?? "" };
  const ending = { when: null, to: [END], repeat: null };
  // A test after a rule that always goes back would not be tried while laps remain.
  const always = rules.findIndex((rule) => rule.when === null);
  const add = (rule: RuleView) =>
    report(save(rules.toSpliced(rule.when && always >= 0 ? always : rules.length, 0, rule)));
  return (
    <>
      {rules.length === 0 && <p className="pb-hint">With no route, whatever refers to this step runs after it.</p>}
      {rules.length > 0 && (
        <ol className="pb-rules">
          {rules.map((rule, at) => {
            const name = `Rule ${at + 1}`;
            const saveRule: Save<Partial<RuleView>> = (changed) => save(rules.with(at, { ...rule, ...changed }));
            const moveTo = (to: number) => report(save(rules.toSpliced(at, 1).toSpliced(to, 0, rule)));
            const last = fallback < 0 ? rules.length - 1 : fallback - 1;
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: rules have no identity but their place
              <li key={at}>
                <header className="pb-row">
                  <strong className="pb-grow">{headingOf(rule, at)}</strong>
                  {rule.when === null && (
                    <Button
                      small
                      kind="quiet"
                      onClick={() => (at > always ? add({ ...rule, when }) : report(saveRule({ when })))}
                    >
                      Add a condition
                    </Button>
                  )}
                  {at > 0 && at !== fallback && (
                    <IconButton small icon={ArrowUp} label={`Try ${name} earlier`} onClick={() => moveTo(at - 1)} />
                  )}
                  {at < last && (
                    <IconButton small icon={ArrowDown} label={`Try ${name} later`} onClick={() => moveTo(at + 1)} />
                  )}
                  <IconButton
                    small
                    icon={X}
                    label={`Remove ${name}`}
                    onClick={() => report(save(rules.toSpliced(at, 1)))}
                  />
                </header>
                {rule.when && (
                  <ConditionBuilder name={name} condition={rule.when} save={(when) => saveRule({ when })} />
                )}
                <div className="pb-rule-target">
                  <CornerDownRight />
                  <StepList
                    label={`${name} target`}
                    end="End this path"
                    ids={rule.to}
                    save={(to) => saveRule({ to })}
                  />
                </div>
                {rule.repeat !== null && (
                  <div className="pb-rule-target">
                    <Repeat />
                    <LineInput
                      label={`${name} repeats`}
                      inputMode="numeric"
                      value={String(rule.repeat)}
                      save={(text) => saveRule({ repeat: jsonOrText(text) as number })}
                    />
                    <span className="pb-hint">times at most, then the next rule</span>
                  </div>
                )}
              </li>
            );
          })}
        </ol>
      )}
      <div className="pb-row">
        <Button small icon={Plus} onClick={() => add({ ...ending, when })}>
          Add a rule
        </Button>
        {fallback < 0 && (
          <Button small kind="quiet" icon={Plus} onClick={() => add(ending)}>
            {rules.length ? "Otherwise" : "Always go on to a step"}
          </Button>
        )}
      </div>
    </>
  );
}

function headingOf(rule: RuleView, at: number) {
  if (rule.when === null) return at ? "Otherwise" : "Always";
  return `${at ? "Else if" : "If"}${"of" in rule.when ? "" : " the output"}`;
}
