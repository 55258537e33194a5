/** Why for an agent's children: what a turn saw and chose, and which turn asked for a call. */

import { type ReactNode, useState } from "react";
import { Few, type Scene, Section, StepLink } from "../debug/parts";
import { Marks } from "../evidence/Marks";
import { Value } from "../evidence/Value";
import { PartNote, useWhole } from "../evidence/Whole";
import { argumentsOf, recordAt } from "../model/children";
import { asText, count } from "../model/format";
import { asMapping, jsonOrText } from "../model/json";
import { ownersOf, split } from "../model/paths";
import { marksOf, withoutMarks } from "../model/previews";
import type { StepRecord } from "../model/run";
import { Button } from "../ui/controls";
import { Status } from "../ui/icons";
import { askerOf, callLine, choiceOf, isTurn, ledTo, offeredName, reasoningOf } from "./turns";
import "./agents.css";

const SAID_AT_FIRST = 400;
const STEPS_AT_FIRST = 8;

interface Props {
  /** That of the agent's frame. */
  scene: Scene;
  record: StepRecord;
}

/** The calls that a turn asked for, each leading to its step. */
export function Chosen({ scene, record }: Props) {
  const { value: output } = useWhole(record.output, true);
  const [choice, steps] = [choiceOf({ ...record, output }), ledTo(scene.run, record)];
  return (
    <Section title="What it chose" aside={<Marks marks={record.marks} />}>
      {choice?.text && <Value isOutput value={choice.text} />}
      <Few of={choice?.calls ?? []}>
        {(call, at) => (
          <div key={at} className="pb-chosen-call">
            <code className="pb-prose">{callLine(call)}</code>
            {steps[at] && (
              <div className="pb-row">
                <StepLink scene={scene} step={steps[at].id} />
                <span className="pb-grow" />
                <Status status={steps[at].status} hold={steps[at].hold} />
              </div>
            )}
          </div>
        )}
      </Few>
    </Section>
  );
}

/** All that came before a turn, as a conversation. `whole` is the scene of the run. */
export function Seen({ scene, record, whole }: Props & { whole: Scene }) {
  const [isWhole, setWhole] = useState(false);
  const { system, task, ...listed } = agentArguments(whole, scene.run.prefix);
  const [history, tools] = [useWhole(listed.history ?? null, true), useWhole(listed.tools ?? null, true)];
  const steps = [...scene.run.records.values()];
  const before = steps.slice(0, steps.indexOf(record));
  const skipped = isWhole ? 0 : Math.max(0, before.length - STEPS_AT_FIRST);
  const earlier = history.isPreview
    ? []
    : typeof history.value === "string"
      ? jsonOrText(history.value)
      : history.value;
  const spoken = (Array.isArray(earlier) ? earlier : []).map(asMapping);
  return (
    <Section title="What it saw">
      <ol className="pb-transcript">
        {system && <Message kind="system" from="Instructions" text={asText(system)} />}
        {history.isPreview && (
          <li>
            <PartNote isPart whole={history} />
          </li>
        )}
        {spoken.map(({ role, type, content = "" }, at) => {
          const isModel = /^(assistant|ai|model)$/i.test(asText(role ?? type ?? ""));
          const from = isModel ? "Model, earlier" : "User, earlier";
          // biome-ignore lint/suspicious/noArrayIndexKey: messages never move
          return <Message key={at} kind={isModel ? "model" : "user"} from={from} text={asText(content)} />;
        })}
        <Message kind="user" from="Task" text={asText(task ?? "")} />
        {skipped > 0 && (
          <li>
            <Button small kind="quiet" onClick={() => setWhole(true)}>
              Show {count(skipped, "earlier step")}
            </Button>
          </li>
        )}
        {[...before.slice(skipped), record].map((each) => (
          <Told key={each.id} scene={scene} record={each} isOver={each !== record} />
        ))}
      </ol>
      {tools.value && !tools.isPreview && (
        <p className="pb-hint pb-prose">It could call {[tools.value].flat().map(offeredName).join(", ")}.</p>
      )}
    </Section>
  );
}

function agentArguments({ run }: Scene, prefix: string): ReturnType<typeof argumentsOf> {
  const { id = "", lap = 1, item = "" } = ownersOf(prefix).at(-1) ?? {};
  const record = recordAt(run, split(prefix.slice(0, -1))[0] + id, lap);
  return record ? argumentsOf({ record, item }) : {};
}

function Told({ scene, record, isOver }: Props & { isOver: boolean }) {
  const from = (
    <>
      <StepLink scene={scene} step={record.id} />
      <Marks marks={record.marks.filter((mark) => mark !== "reused")} />
    </>
  );
  if (!isTurn(record)) {
    const role = record.error ? "failure" : "tool";
    return <Message kind={role} from={from} text={record.error ?? asText(record.output)} />;
  }
  const [choice, { misfit }] = [choiceOf(record), asMapping(record.args)];
  return (
    <>
      {misfit && <Message kind="failure" from="Its answer was turned down" text={asText(misfit)} />}
      {isOver && (
        <Message kind="model" from={from} text={choice ? choice.text : asText(record.output)}>
          {choice && <code className="pb-prose">{choice.calls.map(callLine).join("\n")}</code>}
        </Message>
      )}
    </>
  );
}

function Message(props: { kind: string; from: ReactNode; text: string; children?: ReactNode }) {
  const [isWhole, setWhole] = useState(false);
  const { kind, from, text, children } = props;
  const isPreview = marksOf(text).length > 0;
  const isCut = isPreview || text.length > SAID_AT_FIRST;
  return (
    <li data-from={kind}>
      <div className="pb-row pb-label">{from}</div>
      {isCut && isWhole ? (
        <Value value={text} />
      ) : (
        text && <p className="pb-prose">{isCut ? `${withoutMarks(text).slice(0, SAID_AT_FIRST)}…` : text}</p>
      )}
      {isCut && !isWhole && (
        <Button small kind="quiet" onClick={() => setWhole(true)}>
          {isPreview ? "Show more" : `Show all ${count(text.length, "character")}`}
        </Button>
      )}
      {children}
    </li>
  );
}

/** Which turn asked for a call, in which words, and which turn was told of it. */
export function AskedBy({ scene, record }: Props) {
  const turn = askerOf(scene.run, record);
  if (!turn) return null;
  const [text, reasoning, [next]] = [choiceOf(turn)?.text, reasoningOf(turn), ledTo(scene.run, record)];
  return (
    <Section title="Why it was called">
      <ol className="pb-transcript">
        {reasoning && <Message kind="system" from="The model thought" text={reasoning} />}
        <Message
          kind="model"
          from={
            <>
              <StepLink scene={scene} step={turn.id} /> {text ? "said" : "asked for it, and gave no reason"}
            </>
          }
          text={text ?? ""}
        />
      </ol>
      {next && (
        <div className="pb-row pb-hint">
          {record.error ? "Its failure" : "Its output"} went back to the model in{" "}
          <StepLink scene={scene} step={next.id} />
        </div>
      )}
    </Section>
  );
}
