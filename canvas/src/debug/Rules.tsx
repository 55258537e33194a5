import { Check, Lightbulb, Minus, X } from "lucide-react";
import { Marks } from "../evidence/Marks";
import type { Verdict } from "../model/generated";
import { isNode, rulesTaken } from "../model/nodes";
import { nameOf } from "../model/paths";
import type { PlanView } from "../model/plan";
import { recordKey, type StepRecord } from "../model/run";
import { Button } from "../ui/controls";
import { type Scene, Section, StepLink } from "./parts";

interface Props {
  scene: Scene;
  record: StepRecord;
  /** The rule that the question is about. */
  asked?: number | null;
}

/** A step's rules in the order tried, each with its verdict. */
export function Rules({ scene, record, asked }: Props) {
  const verdicts = record.rules.length || record.hold !== "before" ? record.rules : ahead(scene.view, record.id);
  if (!verdicts.length) return null;
  return (
    <Section title="Route" aside={<Marks marks={record.marks.filter((mark) => mark === "forced")} />}>
      <ol className="pb-verdicts">
        {verdicts.map((verdict, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a rule is known by its place
          <Rule key={index} {...{ scene, record, verdict, index }} isAsked={index === asked} />
        ))}
      </ol>
    </Section>
  );
}

/** A step that has not been called has no verdicts yet, but its route can already be chosen. */
function ahead({ cards, edges }: PlanView, step: string): Verdict[] {
  const ports = cards.find((card) => card.id === step)?.ports.filter((port) => port.id !== "error") ?? [];
  return (ports.length > 1 ? ports : []).map(({ id, label, ends }) => {
    const targets = edges.flatMap((edge) => (edge.source === step && edge.rule === id ? edge.target : []));
    return { when: null, words: label, to: ends ? [...targets, "END"] : targets, held: null };
  });
}

function verdictOf(record: StepRecord, { held, spent, repeat }: Verdict, index: number): string {
  if (rulesTaken(record).includes(index)) {
    if (record.marks.includes("forced")) return "chosen by a person";
    return record.status === "paused" ? "will be taken" : "taken";
  }
  if (spent) return `its ${repeat === 1 ? "repeat is" : `${repeat} repeats are`} used up`;
  if (isNode(record) && held !== null) return "not taken";
  if (held !== null) return held ? "holds, but overruled" : "does not hold";
  const isFirstUntried = record.rules.slice(0, index).every((each) => each.held === false || each.spent);
  return record.error && isFirstUntried ? "could not be tested" : "not tried";
}

function Rule({
  scene,
  record,
  verdict,
  index,
  isAsked,
}: Props & { verdict: Verdict; index: number; isAsked: boolean }) {
  const { words, filled_words, tested, miss, held } = verdict;
  const { onFix, onForce } = scene;
  const isTaken = rulesTaken(record).includes(index);
  const Icon = isTaken ? Check : held === false ? X : Minus;
  const fix = miss?.fix;
  return (
    <li data-rule={index} data-held={held} data-taken={isTaken} data-asked={isAsked}>
      <Icon />
      <div className="pb-row pb-wrap">
        <span className="pb-prose">{words ?? (index ? "otherwise" : "always")}</span>
        <span>→</span>
        {[verdict.to].flat().map((step) => (step === "END" ? step : <StepLink key={step} scene={scene} step={step} />))}
        <span className="pb-grow" />
        <span className="pb-hint">{verdictOf(record, verdict, index)}</span>
        {onForce && record.status === "paused" && !isTaken && !verdict.spent && (
          <Button
            small
            aria-label={`Take rule ${index + 1}`}
            onClick={() => onForce(recordKey(scene.run.prefix + record.id, record.lap), index)}
          >
            Take it
          </Button>
        )}
      </div>
      {tested && <p className="pb-hint pb-prose">The value was {tested}.</p>}
      {filled_words && <p className="pb-hint pb-prose">Filled in: {filled_words}</p>}
      {miss && (
        <div className="pb-near-miss" data-near-miss>
          <Lightbulb />
          <span className="pb-prose">{miss.sentence}</span>
          {fix && onFix && (
            <Button
              small
              title={`Changes the rule to: ${fix.words}`}
              onClick={() => onFix(nameOf(scene.run.prefix + record.id), record, index, fix)}
            >
              {fix.label}
            </Button>
          )}
        </div>
      )}
    </li>
  );
}
