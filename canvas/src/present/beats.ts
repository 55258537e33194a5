/** The moments of a run that an audience is taken through. */

import { type Moment, momentsOf } from "../debug/moments";
import { leavesThatAre, recordAt } from "../model/children";
import { isChild, isUnder, ownersOf } from "../model/paths";
import type { Located, Run } from "../model/run";

/** Of a parent's further items, only a failure or a wait is told. */
const ITEMS_TOLD = 3;

export type Active = Pick<Located, "record" | "path">;

/** Steps that are skipped share the beat of the choice that skips them, and steps that start together share one. */
export function beatsOf(run: Run): Moment[] {
  const beats: Moment[] = [];
  let before: string | undefined;
  for (const moment of momentsOf(run)) {
    const event = run.events[moment.events - 1];
    const [status, last] = [event?.type === "step" ? event.status : undefined, beats.at(-1)];
    if (status === "paused") continue; // the debugger's business
    const isLater = ownersOf(moment.step ?? "").some(({ item }) => Number(item) >= ITEMS_TOLD);
    if (isLater && status !== "failed" && status !== "waiting") continue;
    // A parent waits because its child does, which has been told.
    const isEcho = status === "waiting" && isUnder(last?.step ?? "", moment.step ?? "");
    if (last && (isEcho || status === "skipped" || status === "blocked" || status === "cancelled")) {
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
export function activeIn(run: Run, { step, lap }: Moment, isLatest: boolean): Active[] {
  const { status } = run.state;
  if (isLatest && (status === "waiting" || status === "paused")) return leavesThatAre(run, status).slice(0, 1);
  const record = step === null ? undefined : recordAt(run, step, lap);
  const named = record && step ? [{ record, path: step }] : [];
  // At the latest beat, items that are not told may be all that runs.
  const running =
    record?.status === "running" || (isLatest && step && isChild(step)) ? leavesThatAre(run, "running") : [];
  return running.length ? running : named;
}
