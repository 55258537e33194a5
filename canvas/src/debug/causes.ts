/** How the records of a run hang together. */

import type { PlanView } from "../model/plan";
import { type Run, recordKey, type StepRecord } from "../model/run";

export const isLeftOut = ({ status }: StepRecord) => status === "skipped" || status === "blocked";

/** The step in that lap, or else in its last. */
export const recordOf = (run: Run, step: string, lap: number | null) =>
  (lap === null ? undefined : run.records.get(recordKey(step, lap))) ?? run.latest.get(step);

/** For a step that was left out: those left out before it, nearest first, and the steps whose outcome began that. */
export function traceBack(run: Run, record: StepRecord): { between: StepRecord[]; origins: StepRecord[] } {
  const seen = new Set([record]);
  for (const each of seen) {
    for (const key of isLeftOut(each) ? each.causes : []) seen.add(run.records.get(recordKey(...key)) ?? record);
  }
  seen.delete(record);
  return { between: [...seen].filter(isLeftOut), origins: [...seen].filter((each) => !isLeftOut(each)) };
}

export interface Reading {
  name: string;
  /** Undefined for an input. */
  source?: StepRecord;
}

const dataEdges = (view: PlanView) => view.edges.filter((edge) => edge.kind === "data");

/** A solver names nothing: it reads the steps before it. */
const gathers = (record: StepRecord) => record.tool === "solve" && !isLeftOut(record);

export function readBy(view: PlanView, run: Run, record: StepRecord): Reading[] {
  const named = Object.entries(record.sources).map(([name, key]) => ({
    name,
    source: run.records.get(recordKey(...key)),
  }));
  const drawn = dataEdges(view).filter((edge) => edge.target === record.id);
  const others = drawn.flatMap(({ source: name }): Reading[] => {
    if (named.some((each) => each.name === name || each.source?.id === name)) return [];
    if (Object.hasOwn(run.setup.inputs, name)) return [{ name }];
    const source = run.latest.get(name);
    return gathers(record) && source?.status === "done" ? [{ name, source }] : [];
  });
  return [...named, ...others];
}

export function readersOf(view: PlanView, run: Run, record: StepRecord): StepRecord[] {
  const isFinal = record.status === "done" && run.latest.get(record.id) === record;
  const targets = new Set(dataEdges(view).flatMap((edge) => (isFinal && edge.source === record.id ? edge.target : [])));
  return [...run.records.values()].filter(
    (each) =>
      Object.values(each.sources).some(([id, lap]) => id === record.id && lap === record.lap) ||
      (gathers(each) && targets.has(each.id)),
  );
}
