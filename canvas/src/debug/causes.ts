/** How the records of a run hang together. */

import type { PlanView } from "../model/plan";
import { type Run, recordKey, type StepRecord } from "../model/run";

export const isLeftOut = ({ status }: StepRecord) => status === "skipped" || status === "blocked";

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
  /** Undefined for an input, and for a previous lap that gave nothing. */
  source?: StepRecord;
  isPrevious?: boolean;
}

export const ALL = "@all";

/** A source named `step@all` stands for each of its done laps up to that one. */
function lapsBehind(run: Run, name: string, [id, last]: [string, number]): [string, number][] {
  if (!name.endsWith(ALL)) return [[id, last]];
  const laps = Array.from({ length: last }, (_, at): [string, number] => [id, at + 1]);
  return laps.filter((key) => run.records.get(recordKey(...key))?.status === "done");
}

/** A solver names nothing, but has `gathered` the steps before it. */
export function readBy(view: PlanView, run: Run, record: StepRecord): Reading[] {
  const named = Object.entries(record.sources);
  const gathered = record.gathered.filter(([id]) => !named.some(([, [each]]) => each === id));
  const laps = named.flatMap(([name, key]) => lapsBehind(run, name, key).map((each) => [name, each] as const));
  const steps = [...laps, ...gathered.map((key) => [key[0], key] as const)].map(([name, key]) => ({
    name,
    source: run.records.get(recordKey(...key)),
  }));
  const drawn = view.edges.filter(({ kind, target }) => kind === "data" && target === record.id);
  const inputs = drawn.filter(
    ({ source }) => Object.hasOwn(run.setup.inputs, source) && !steps.some(({ name }) => name === source),
  );
  const carried = drawn.filter(({ source }) => !named.some(([, [id]]) => id === source));
  return [
    ...steps.map((each) => ({
      ...each,
      isPrevious: drawn.some(({ source, back }) => back && source === each.source?.id),
    })),
    ...carried.filter(({ back }) => back).map(({ source }) => ({ name: source, isPrevious: true })),
    ...inputs.map(({ source }) => ({ name: source })),
  ];
}

export const readersOf = (run: Run, record: StepRecord): StepRecord[] =>
  [...run.records.values()].filter(
    (each) =>
      [...Object.values(each.sources), ...each.gathered].some(([id, lap]) => id === record.id && lap === record.lap) ||
      (record.status === "done" && record.lap < (each.sources[record.id + ALL]?.[1] ?? 0)),
  );
