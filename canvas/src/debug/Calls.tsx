/** What a step's calls did: each item, each attempt, and each request to a model exactly as it was sent. */

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isTurn } from "../agents/turns";
import { Value } from "../evidence/Value";
import { Prose } from "../evidence/Whole";
import { duration, inputLine, oneLine, tokens } from "../model/format";
import type { Attempt, Call, Exchange, StepRecord } from "../model/run";
import { StepSources } from "../sources/Sources";
import { Notice } from "../ui/controls";
import { Status } from "../ui/icons";
import { ChildSteps, childCallsOf } from "./Family";
import { Items } from "./Items";
import { InnerCalls } from "./Node";
import { Few, type Scene, Section } from "./parts";

export function Calls({ scene, record }: { scene: Scene; record: StepRecord }) {
  const only = record.calls[""];
  const owning = new Map(childCallsOf(scene, record).map((call) => [call.item, call]));
  const stepsOf = (item: string) => {
    const call = owning.get(item);
    return call && <ChildSteps scene={scene} call={call} />;
  };
  return (
    <>
      <StepSources step={scene.run.prefix + record.id} record={record} />
      {stepsOf("")}
      {only && <OneCall call={only} isBrief={isTurn(record)} />}
      <Items record={record} owning={owning}>
        {(item, call) => (
          <>
            {stepsOf(item)}
            <OneCall call={call} />
          </>
        )}
      </Items>
      {record.removed.length > 0 && (
        <Section title="Taken out of the list after a call">
          <Few of={record.removed}>
            {({ args, call }, index) => (
              <div key={index} className="pb-row">
                <span className="pb-clip pb-grow">{inputLine(args)}</span>
                <Status status={call.done ? "done" : "failed"} />
              </div>
            )}
          </Few>
        </Section>
      )}
      {record.judging.length > 0 && (
        <Section title="Asked of the model by its conditions">
          <Exchanges exchanges={record.judging} />
        </Section>
      )}
    </>
  );
}

/** `isBrief` is for an agent's turn, whose conversation is shown already. */
function OneCall({ call, isBrief }: { call: Call; isBrief?: boolean }) {
  const { attempts = [], proposed, by } = call;
  const deed = call.rejected ? "Rejected" : call.approved ? "Approved" : call.answered ? "Answered" : null;
  const [first] = attempts;
  const isPlain = attempts.length === 1 && first?.output === undefined;
  return (
    <>
      {deed && (
        <p className="pb-hint pb-prose">
          {deed} {by ? `by ${by}` : "by a person"}
          {proposed ? ", who corrected the arguments." : "."}
        </p>
      )}
      {proposed && (
        <Section title="Proposed before the correction">
          <Value value={proposed} />
        </Section>
      )}
      {isPlain && first?.exchanges && (
        <Section title={isBrief ? "What was new in the request" : "Prompt and reply"}>
          <Exchanges exchanges={first.exchanges} isFolded={isBrief} />
        </Section>
      )}
      {isPlain && first?.tools && <InnerCalls calls={first.tools} />}
      {!isPlain && attempts.length > 0 && (
        <Section title="Attempts">
          <Few of={attempts}>{(attempt, index) => <OneAttempt key={index} attempt={attempt} number={index + 1} />}</Few>
        </Section>
      )}
    </>
  );
}

function OneAttempt({ attempt, number }: { attempt: Attempt; number: number }) {
  const { started = null, ended = null, error, output, exchanges, tools } = attempt;
  return (
    <Fold
      title={`Attempt ${number}`}
      note={`${duration({ started, ended })} · ${error ? oneLine(error) : "gave an output"}`}
    >
      {error && (
        <Notice tone="bad">
          <Prose text={error} />
        </Notice>
      )}
      {output !== undefined && (
        <Section title="Turned down">
          <Value value={output} />
        </Section>
      )}
      {exchanges && <Exchanges exchanges={exchanges} />}
      {tools && <InnerCalls calls={tools} />}
      {!error && !exchanges && !tools && <p className="pb-hint">The tool answered, and no model was asked.</p>}
    </Fold>
  );
}

function Exchanges({ exchanges, isFolded }: { exchanges: Exchange[]; isFolded?: boolean }) {
  return (
    <Few of={exchanges}>
      {({ model, usage, messages, images, reply, reasoning, error }, index) => (
        <Fold key={index} title={model} note={tokens(usage)} isOpen={exchanges.length === 1 && !isFolded}>
          {messages.map(({ role, content }, at) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: messages never move
            <Section key={at} title={`Sent as ${role}`}>
              <Value value={content ?? ""} />
            </Section>
          ))}
          {images && (
            <Section title="Shown with it">
              <Value value={images} />
            </Section>
          )}
          {reasoning && (
            <Section title="Thinking">
              <Value value={reasoning} />
            </Section>
          )}
          {messages.length || reply ? (
            <Section title="Reply">
              <Value value={reply} />
            </Section>
          ) : (
            <p className="pb-hint">The query was embedded, with any passages that were new.</p>
          )}
          {error && (
            <Notice tone="bad">
              <Prose text={error} />
            </Notice>
          )}
        </Fold>
      )}
    </Few>
  );
}

function Fold(props: { title: string; note: string; isOpen?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(props.isOpen ?? false);
  return (
    <details className="pb-fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <b>{props.title}</b>
        <span className="pb-hint pb-clip">{props.note}</span>
      </summary>
      {isOpen && <div className="pb-stack">{props.children}</div>}
    </details>
  );
}
