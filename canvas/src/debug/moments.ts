/** The points of a run at which the canvas looks different. */

import { blankRun, fold, type Run, type RunEvent } from "../model/run";

export interface Moment {
  /** How many events lead up to it. */
  events: number;
  words: string;
  /** A path. */
  step: string | null;
  lap: number;
}

const OF_A_STEP: Record<string, string> = {
  running: "runs",
  paused: "is paused",
  waiting: "waits",
  done: "is done",
  skipped: "is skipped",
  failed: "fails",
  blocked: "is blocked",
  cancelled: "is stopped",
};
const OF_A_RUN: Record<string, string> = {
  done: "The run is done",
  failed: "The run has failed",
  cancelled: "The run is stopped",
  interrupted: "The run is interrupted",
};

/** The first is before anything happens, and the last is the run as it stands. */
export function momentsOf(run: Run): Moment[] {
  const moments: Moment[] = [{ events: 0, words: "Before the run", step: null, lap: 1 }];
  run.events.forEach((event, index) => {
    const words = wordsFor(event);
    const [step, lap] = event.type === "step" ? [event.id, event.lap] : [null, 1];
    if (words) moments.push({ events: index + 1, words, step, lap });
  });
  return moments;
}

function wordsFor(event: RunEvent): string | undefined {
  if (event.type === "call" || event.type === "plan" || !event.status) return undefined;
  if (event.type === "run") return OF_A_RUN[event.status];
  const deed = event.to?.length
    ? `${event.status === "failed" ? "fails over" : "goes"} to ${event.to.join(", ")}`
    : OF_A_STEP[event.status];
  return deed && `#${event.id} ${deed}${event.lap > 1 ? `, lap ${event.lap}` : ""}`;
}

export const runAt = (run: Run, moment: Moment) => fold(blankRun(run.setup), run.events.slice(0, moment.events));

/** The index of the moment that `replay` shows. With none it is the last. */
export const placeOf = (moments: Moment[], replay: Run | null) =>
  moments.findLastIndex((moment) => !replay || moment.events <= replay.events.length);
