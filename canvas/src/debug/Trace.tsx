import { Chosen } from "../agents/Turn";
import { askerOf, choiceOf } from "../agents/turns";
import { Prose } from "../evidence/Whole";
import { isNode } from "../model/nodes";
import type { StepRecord } from "../model/run";
import { Notice } from "../ui/controls";
import { Status } from "../ui/icons";
import { traceBack } from "./causes";
import { Routers } from "./Node";
import { Few, Output, type Scene, Section, StepLink } from "./parts";
import { Rules } from "./Rules";

/** From a skipped or blocked step back to the choice or failure that caused it. */
export function Trace({ scene, record }: { scene: Scene; record: StepRecord }) {
  const { between, origins } = traceBack(scene.run, record);
  if (!between.length && !origins.length) return null;
  const ahead = new Set([record, ...between].map((each) => each.id));
  const leadingHere = ({ rules }: StepRecord) => rules.findIndex(({ to }) => [to].flat().some((id) => ahead.has(id)));
  return (
    <Section title="Traced back">
      <div className="pb-trace">
        <Few of={between}>
          {(each) => (
            <div key={each.id + each.lap}>
              <Heading scene={scene} record={each} />
              <p className="pb-hint pb-prose">{each.why}</p>
            </div>
          )}
        </Few>
        <Few of={origins}>
          {(each) => (
            <div key={each.id + each.lap} className="pb-stack" data-origin={each.id}>
              <Heading scene={scene} record={each} />
              <Decision scene={scene} record={each} asked={leadingHere(each)} />
            </div>
          )}
        </Few>
      </div>
    </Section>
  );
}

export function Heading({ scene, record }: { scene: Scene; record: StepRecord }) {
  return (
    <div className="pb-row">
      <StepLink scene={scene} step={record.id} lap={record.lap} />
      <span className="pb-clip pb-grow">{scene.view.cards.find((card) => card.id === record.id)?.name}</span>
      <Status status={record.status} />
    </div>
  );
}

/** What a step gave, and where that led. */
export function Decision({ scene, record, asked }: { scene: Scene; record: StepRecord; asked?: number | null }) {
  return (
    <>
      {record.error && (
        <Notice tone="bad">
          <Prose text={record.error} />
        </Notice>
      )}
      {record.produced &&
        (choiceOf(record) ? (
          <Chosen scene={scene} record={record} />
        ) : (
          <Output record={record} title={isNode(record) ? "Update" : undefined} />
        ))}
      <Routers scene={scene} step={record.id} record={record} />
      <Rules scene={scene} record={record} asked={asked} />
      {record.status === "failed" && record.to.length > 0 && !askerOf(scene.run, record) && !isNode(record) && (
        <div className="pb-row pb-wrap">
          On error →
          {record.to.map((step) => (step === "END" ? step : <StepLink key={step} scene={scene} step={step} />))}
        </div>
      )}
    </>
  );
}
