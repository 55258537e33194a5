/** The moments of a run that an audience is taken through. */

import { type Moment, momentsOf } from "../debug/moments";
import { type Run, recordKey, type StepRecord } from "../model/run";

/** Steps that are skipped share the beat of the choice that skips them, and steps that start together share one. */
export function beatsOf(run: Run): Moment[] {
  const beats: Moment[] = [];
  let before: string | undefined;
  for (const moment of momentsOf(run)) {
    const event = run.events[moment.events - 1];
    const [status, last] = [event?.type === "step" ? event.status : undefined, beats.at(-1)];
    if (status === "paused") continue; // the debugger's business
    if (last && (status === "skipped" || status === "blocked" || status === "cancelled")) {
      last.events = moment.events;
      continue;
    }
    if (status === "running" && before === "running") beats.pop();
    beats.push({ ...moment });
    before = status;
  }
  return beats;
}

/**
 * The steps that a beat is about: all that run at once, or else the one that it names. `run` is as of that beat.
 * At the latest beat of a run that is held, it is the step that holds it.
 */
export function activeIn(run: Run, { step, lap }: Moment, isLatest: boolean): StepRecord[] {
  const having = (status: string) => [...run.latest.values()].filter((each) => each.status === status);
  const { status } = run.state;
  if (isLatest && (status === "waiting" || status === "paused")) return having(status).slice(0, 1);
  const record = step === null ? undefined : run.records.get(recordKey(step, lap));
  return record?.status === "running" ? having("running") : record ? [record] : [];
}
