/** What a node of a user's graph has to explain beyond any step: its routers, and how it changed the state. */

import { Value } from "../evidence/Value";
import { Prose } from "../evidence/Whole";
import type { InnerCall, StateChange } from "../model/generated";
import type { StepRecord } from "../model/run";
import { Notice } from "../ui/controls";
import { Few, type Scene, Section } from "./parts";
import "./node.css";

const ON_ONE_LINE = 40;

/** A report may have left the routers out. */
export function Routers({ scene, step, record }: { scene: Scene; step: string; record?: StepRecord }) {
  const node = scene.view.cards.find((card) => card.id === step)?.node;
  const returned = record?.node?.returned ?? [];
  return (
    <>
      {node?.routers?.map(({ name, place, source }, at) => (
        <Section key={name} title={`Router: ${name}`} aside={<span className="pb-hint">{place}</span>}>
          {at < returned.length && (
            <p className="pb-prose" data-returned>
              It returned <code>{JSON.stringify(returned[at])}</code>.
            </p>
          )}
          {source && <pre className="pb-router">{source.trimEnd()}</pre>}
        </Section>
      ))}
      {node?.is_open && (
        <p className="pb-hint pb-prose">
          Its code does not declare every node that it may lead to. An edge is drawn once a run has taken it.
        </p>
      )}
    </>
  );
}

export function StateChanges({ record }: { record: StepRecord }) {
  const changes = record.node?.changes;
  if (!changes) return null;
  return (
    <Section title="How the state changed">
      {!changes.length && <p className="pb-hint">It left the state as it was.</p>}
      <Few of={changes}>{(change) => <Change key={change.key} change={change} />}</Few>
    </Section>
  );
}

function Change({ change: { key, added, before, after = null } }: { change: StateChange }) {
  const texts = (before === undefined ? [after] : [before, after]).map((each) => JSON.stringify(each));
  if (!added && texts.every((text) => text.length <= ON_ONE_LINE)) {
    return (
      <div className="pb-change pb-row pb-wrap" data-change={key}>
        <b>{key}</b>
        {before !== undefined && <del>{texts[0]}</del>}
        <span className="pb-hint">{before === undefined ? "is now" : "→"}</span>
        <code>{texts.at(-1)}</code>
      </div>
    );
  }
  return (
    <div className="pb-change pb-field" data-change={key}>
      <div className="pb-row">
        <b>{key}</b> <span className="pb-hint">{added ? "gained" : before === undefined ? "is now" : "was"}</span>
      </div>
      {before !== undefined && <Value value={before} />}
      {before !== undefined && <span className="pb-hint">and is now</span>}
      <Value value={added ?? after} />
    </div>
  );
}

export function InnerCalls({ calls }: { calls: InnerCall[] }) {
  return (
    <Few of={calls}>
      {({ name, args, output, error }, at) => (
        <Section key={at} title={`Tool: ${name}`}>
          <Value value={args} />
          {output !== undefined && <Value isOutput value={output} />}
          {error && (
            <Notice tone="bad">
              <Prose text={error} />
            </Notice>
          )}
        </Section>
      )}
    </Few>
  );
}
