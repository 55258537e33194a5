/** A run's records and how the journal's events add up to them. It mirrors `run/model/records.py`. */

import type { Event, RunState, RunStatus, SetupView, StepRecord, StepStatus, Stream, Usage } from "./generated";
import { prefixUnder, split } from "./paths";

export type {
  Attempt,
  Call,
  Event as RunEvent,
  Exchange,
  Mark,
  RunStatus,
  SetupView as RunSetup,
  StepRecord,
  StepStatus,
  Stream,
  Usage,
} from "./generated";

/** What a model is writing now. */
export const written = (stream: Stream | undefined) => stream?.text || stream?.thinking || null;
export const isThinking = (stream: Stream | undefined) => !stream?.text && Boolean(stream?.thinking);

/** The steps of one plan in a run: the run's own, or the children of one call. Ids here are that plan's. */
export interface Frame {
  /** What stands before each id in its path. */
  prefix: string;
  /** By `recordKey`, in the order decided. */
  records: Map<string, StepRecord>;
  /** Each step's last lap. */
  latest: Map<string, StepRecord>;
}

/** As a frame it holds the steps of its own plan, without children. */
export interface Run extends Frame {
  setup: SetupView;
  state: RunState;
  /** The frames of children, by prefix. Only those that `frameUnder` reaches are current. */
  frames: Map<string, Frame>;
  /** The name of each inner plan, by its id. */
  plans: Map<string, string>;
  /** Those folded in so far. `fold(blankRun(run.setup), run.events.slice(0, n))` is the run as it was. */
  events: Event[];
}

/** Given a path, it is also the name by which a command means that one lap. */
export const recordKey = (id: string, lap: number) => `${id}@${lap}`;
export const isActive = (status: StepStatus) => status === "running" || status === "paused" || status === "waiting";
export const isOver = (status: RunStatus) => ["done", "failed", "cancelled", "interrupted"].includes(status);

export function blankRun(setup: SetupView): Run {
  const state: RunState = {
    status: "queued",
    result: null,
    error: null,
    started: null,
    ended: null,
    pausing: false,
    breakpoints: [],
    pause_on_failure: false,
    run_to: null,
    pace: 0,
    commands: 0,
  };
  return { ...blankFrame(""), setup, state, frames: new Map(), plans: new Map(), events: [] };
}

const blankFrame = (prefix: string): Frame => ({ prefix, records: new Map(), latest: new Map() });
const copyOf = ({ prefix, records, latest }: Frame) => ({ prefix, records: new Map(records), latest: new Map(latest) });

function blankRecord(id: string, lap: number): StepRecord {
  return {
    id,
    lap,
    status: "pending",
    tool: "",
    args: {},
    output: null,
    error: null,
    started: null,
    ended: null,
    why: "",
    causes: [],
    sources: {},
    gathered: [],
    rules: [],
    rule: null,
    to: [],
    hold: null,
    untested: null,
    produced: false,
    marks: [],
    usage: null,
    calls: {},
    removed: [],
    judging: [],
    added: null,
    node: null,
  };
}

/** The run after more events. Records that they do not touch keep their identity, so their cards are not drawn again. */
export function fold(run: Run, events: Event[]): Run {
  const seen = run.events.at(-1)?.seq ?? 0;
  const fresh = events.filter((event) => event.seq > seen);
  if (!fresh.length) return run;
  const next: Run = { ...run, ...copyOf(run), frames: new Map(run.frames), events: run.events.concat(fresh) };
  const copied = new Set<StepRecord["calls"]>();
  const writable = (prefix: string) => {
    if (!prefix) return next;
    let frame = next.frames.get(prefix) ?? blankFrame(prefix);
    if (frame === run.frames.get(prefix)) frame = copyOf(frame);
    next.frames.set(prefix, frame);
    return frame;
  };
  for (const { seq, at, ...event } of fresh) {
    if (event.type === "plan") {
      next.plans = new Map(next.plans).set(event.id, event.name);
      continue;
    }
    if (event.type === "run") {
      const { type, ...changes } = event;
      next.state = { ...next.state, ...changes };
      continue;
    }
    const [prefix, step] = split(event.id);
    const [{ records, latest }, key] = [writable(prefix), recordKey(step, event.lap)];
    let record = records.get(key) ?? blankRecord(step, event.lap);
    if (event.type === "call") {
      const { type, id, lap, item, ...changes } = event;
      // The calls are copied once for all these events, as a step may have thousands.
      if (!copied.has(record.calls)) record = { ...record, calls: { ...record.calls } };
      copied.add(record.calls);
      record.calls[item] = { ...record.calls[item], ...changes };
      if ("plan" in changes) next.frames.delete(prefixUnder(id, event));
    } else {
      const { type, id, ...changes } = event;
      record = { ...record, ...changes };
    }
    records.set(key, record);
    if (record.lap >= (latest.get(step)?.lap ?? 0)) latest.set(step, record);
  }
  return next;
}

/** The children of one call, if it has any. */
export function frameUnder(run: Run, frame: Frame, record: StepRecord, item: string): Frame | null {
  if (!record.calls[item]?.plan) return null;
  const prefix = prefixUnder(frame.prefix + record.id, { lap: record.lap, item });
  return run.frames.get(prefix) ?? blankFrame(prefix);
}

/** A frame for each of the step's calls that has children, in the order of the items. */
export const childrenOf = (run: Run, frame: Frame, record: StepRecord): Frame[] =>
  run.plans.size ? Object.keys(record.calls).flatMap((item) => frameUnder(run, frame, record, item) ?? []) : [];

/** A record, and where in its run it lies. */
export interface Located {
  frame: Frame;
  record: StepRecord;
  path: string;
}

const walks = new WeakMap<Run, Located[]>();

/** Each decided step, followed by its children at any depth. */
export function walk(run: Run): Located[] {
  const visit = (frame: Frame, found: Located[]) => {
    for (const record of frame.records.values()) {
      found.push({ frame, record, path: frame.prefix + record.id });
      for (const child of childrenOf(run, frame, record)) visit(child, found);
    }
    return found;
  };
  const found = walks.get(run) ?? visit(run, []);
  walks.set(run, found);
  return found;
}

/** The planner's and the steps' together. One unknown part makes the whole unknown; null if no model was called. */
export function totalUsage(run: Run): Usage | null {
  const usages = [...run.setup.planning, ...[...run.records.values()].flatMap((record) => record.usage ?? [])];
  const total = (key: keyof Usage) =>
    usages.some((usage) => usage[key] === null) ? null : usages.reduce((sum, usage) => sum + (usage[key] ?? 0), 0);
  if (!usages.length) return null;
  return { input_tokens: total("input_tokens"), output_tokens: total("output_tokens"), cost: total("cost") };
}

export const marksIn = (run: Run) => [...new Set(walk(run).flatMap(({ record }) => record.marks))];
