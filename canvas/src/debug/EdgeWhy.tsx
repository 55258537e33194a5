import { useState } from "react";
import { Value } from "../evidence/Value";
import { recordAt } from "../model/children";
import { isNode } from "../model/nodes";
import { split } from "../model/paths";
import type { PlanEdge } from "../model/plan";
import type { Run, StepRecord } from "../model/run";
import { isLeftOut, readersOf } from "./causes";
import { Owners } from "./Family";
import { type Scene, Section, StepLink, within } from "./parts";
import { Decision, Trace } from "./Trace";
import { Laps } from "./Why";

/** Why an edge was followed or not, and the value behind that. An edge between children has a path as its target. */
export function EdgeWhy({ scene: whole, edge: drawn }: { scene: Scene; edge: PlanEdge }) {
  const [prefix, target] = split(drawn.target);
  const [scene, edge] = [within(whole, prefix), { ...drawn, source: split(drawn.source)[1], target }];
  const [lap, setLap] = useState<number | null>(null);
  const { run } = scene;
  const record = recordAt(run, edge.source, lap);
  const input = Object.hasOwn(run.setup.inputs, edge.source) ? run.setup.inputs[edge.source] : undefined;
  return (
    <div className="pb-why pb-stack pb-pad" data-why={`${edge.source}>${edge.target}`}>
      <div className="pb-field">
        <Owners scene={whole} path={drawn.target} />
        <div className="pb-row">
          <h2 className="pb-why-title pb-grow">
            {input === undefined ? <StepLink scene={scene} step={edge.source} lap={lap} /> : `#${edge.source}`} →{" "}
            <StepLink scene={scene} step={edge.target} />
          </h2>
          {record && <Laps scene={scene} record={record} onChoose={setLap} />}
        </div>
        <p className="pb-prose">{input === undefined ? sentenceOn(run, edge, record) : "It carries this input."}</p>
      </div>
      {input !== undefined && (
        <Section title="Input">
          <Value value={input} />
        </Section>
      )}
      {record &&
        (isLeftOut(record) ? (
          <Trace scene={scene} record={record} />
        ) : (
          <Decision scene={scene} record={record} asked={edge.rule} />
        ))}
    </div>
  );
}

function sentenceOn(
  run: Run,
  { source, target, kind, rule, back, all_laps }: PlanEdge,
  record: StepRecord | undefined,
): string {
  if (record && isLeftOut(record)) return `Not followed, as #${source} was ${record.status}. ${record.why}`;
  if (record?.status === "cancelled") return "Not followed, as the run was stopped.";
  if (record?.status !== "done" && record?.status !== "failed") return `Not decided yet: #${source} has not ended.`;
  if (isNode(record) && rule !== null) {
    const verdict = record.rules[rule];
    if (record.marks.includes("forced")) return `${verdict?.held ? "Taken" : "Not taken"}: a person chose the route.`;
    if (verdict?.held) return verdict.when === null ? "Taken, as it is a plain edge." : `Taken, as ${verdict.words}.`;
    return `Not taken: #${source} ${record.status === "failed" ? "failed" : `went to ${record.to.join(" and ") || "END"}`}.`;
  }
  const hasFailed = record.status === "failed";
  if (kind === "error") {
    if (!hasFailed) return `Not taken, as #${source} did not fail.`;
    if (record.to.includes(target)) return `Taken, as #${source} failed.`;
    return back ? "Not taken, as its repeats are used up." : "Not taken, as the failure led back for another lap.";
  }
  const isTold = run.latest.get(target)?.added?.after.some(([id]) => id === source);
  if (hasFailed && isTold) return `It carries this failure, which #${target} was told.`;
  if (hasFailed) return `Not followed, as #${source} failed.`;
  if (all_laps) return `It carries the outputs of all the laps of #${source} that were done by then.`;
  if (back) {
    const reader = readersOf(run, record).find(({ id }) => id === target);
    return reader
      ? `It carries this output into lap ${reader.lap} of #${target}.`
      : "No later lap has read this output.";
  }
  if (rule === null) {
    const after = run.latest.get(target);
    if (after && isLeftOut(after)) return `#${source} is done, but #${target} was ${after.status}. ${after.why}`;
    return kind === "data" ? "It carries this output." : `#${target} only waits for #${source}, which is done.`;
  }
  const verdict = record.rules[rule];
  if (!verdict || ![verdict.to].flat().includes(target)) return "The plan did not have this route when it ran.";
  if (record.marks.includes("forced")) {
    return record.rule === rule ? "Taken, as a person chose it." : "Not taken, as a person chose another rule.";
  }
  if (record.rule === rule) {
    if (verdict.when !== null) return "Taken, as its rule is the first that holds.";
    return rule ? "Taken, as no rule before it holds." : "Taken, as it has no condition.";
  }
  if (verdict.spent) return "Not taken, as its repeats are used up.";
  return verdict.held === false ? "Not taken, as its rule does not hold." : "Not taken, as an earlier rule holds.";
}
