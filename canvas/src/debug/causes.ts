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

/** A solver names nothing, but has `gathered` the steps before it. */
export function readBy(view: PlanView, run: Run, record: StepRecord): Reading[] {
  const named = Object.entries(record.sources);
  const gathered = record.gathered.filter(([id]) => !named.some(([, [each]]) => each === id));
  const steps = [...named, ...gathered.map((key) => [key[0], key] as const)].map(([name, key]) => ({
    name,
    source: run.records.get(recordKey(...key)),
  }));
  const drawn = view.edges.filter(({ kind, target }) => kind === "data" && target === record.id);
  const inputs = drawn.filter(
    ({ source }) => Object.hasOwn(run.setup.inputs, source) && !steps.some(({ name }) => name === source),
  );
  return [...steps, ...inputs.map(({ source }) => ({ name: source }))];
}

export const readersOf = (run: Run, record: StepRecord): StepRecord[] =>
  [...run.records.values()].filter((each) =>
    [...Object.values(each.sources), ...each.gathered].some(([id, lap]) => id === record.id && lap === record.lap),
  );
