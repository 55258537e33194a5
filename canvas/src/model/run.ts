/** A run's records and how the journal's events add up to them. It mirrors `run/model/records.py`. */

import type { Json } from "./plan";
import type { Verdict } from "./verdict";

export type { Verdict };

export type RunStatus = "queued" | "running" | "paused" | "waiting" | "done" | "failed" | "cancelled" | "interrupted";
export type StepStatus =
  "pending" | "running" | "paused" | "waiting" | "done" | "skipped" | "failed" | "blocked" | "cancelled";
export type Mark = "pinned" | "sample" | "edited" | "edited-args" | "forced" | "reused" | "redacted";
export type Key = [id: string, lap: number];

export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost: number | null;
}

export interface Exchange {
  model: string;
  messages: { role: string; content: string }[];
  reply: string;
  reasoning?: string;
  usage: Usage;
  error?: string;
}

/** The end of a model's reply so far, and of its reasoning. */
export interface Stream {
  text?: string;
  thinking?: string;
}

/** What a model is writing now. */
export const written = (stream: Stream | undefined) => stream?.text || stream?.thinking || null;
export const isThinking = (stream: Stream | undefined) => !stream?.text && Boolean(stream?.thinking);

export interface Breakpoint {
  step: string;
  at: "before" | "after";
  when?: Json;
}

export interface Attempt {
  started?: number;
  ended?: number;
  error?: string;
  output?: Json;
  exchanges?: Exchange[];
}

export interface Wait {
  id: string;
  kind: "approve" | "ask";
  args?: Record<string, Json>;
  again?: boolean;
  question?: string;
  choices?: string[] | null;
}

export interface Call {
  attempts?: Attempt[];
  done?: boolean;
  output?: Json;
  /** The arguments as the plan filled them in, if a person corrected them on approval. */
  proposed?: Record<string, Json>;
  wait?: Wait | null;
  approved?: boolean;
  rejected?: boolean;
  answered?: boolean;
  answer?: Json;
  by?: string | null;
}

export interface StepRecord {
  id: string;
  lap: number;
  status: StepStatus;
  tool: string;
  args: Json;
  output: Json;
  error: string | null;
  started: number | null;
  ended: number | null;
  why: string;
  causes: Key[];
  sources: Record<string, Key>;
  rules: Verdict[];
  rule: number | null;
  to: string[];
  hold: "before" | "after" | "failure" | null;
  /** Whether a paused step has its output already. */
  produced: boolean;
  marks: Mark[];
  usage: Usage | null;
  calls: Record<string, Call>;
  /** The requests that `judge` conditions made. */
  judging: Exchange[];
}

export interface RunState {
  status: RunStatus;
  result: Json;
  error: string | null;
  started: number | null;
  ended: number | null;
  pausing: boolean;
  breakpoints: Breakpoint[];
  pause_on_failure: boolean;
  run_to: string | null;
  pace: number;
}

/** What is fixed when a run is made, less its plan. */
export interface RunSetup {
  id: string;
  name: string;
  /** As a person would type them. */
  inputs: Record<string, string>;
  parent: string | null;
  fork_of: string | null;
  /** What each of the planner's requests used. */
  planning: Usage[];
}

export type RunEvent = { seq: number; at: number } & (
  | ({ type: "run" } & Partial<RunState>)
  | ({ type: "step"; id: string; lap: number } & Partial<StepRecord>)
  | ({ type: "call"; id: string; lap: number; item: string } & Call)
  | { type: "plan"; id: string }
);

/** Whether the event is about the steps that another step owns, whose ids are paths. */
export const isOfChild = (event: RunEvent) => event.type !== "run" && event.id.includes("/");

export interface Run {
  setup: RunSetup;
  state: RunState;
  /** By `recordKey`, in the order decided. */
  records: Map<string, StepRecord>;
  /** Each step's last lap. */
  latest: Map<string, StepRecord>;
  /** Those folded in so far. `fold(blankRun(run.setup), run.events.slice(0, n))` is the run as it was. */
  events: RunEvent[];
}

export const recordKey = (id: string, lap: number) => `${id}@${lap}`;
export const isOver = (status: RunStatus) => ["done", "failed", "cancelled", "interrupted"].includes(status);

export function blankRun(setup: RunSetup): Run {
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
  };
  return { setup, state, records: new Map(), latest: new Map(), events: [] };
}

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
    rules: [],
    rule: null,
    to: [],
    hold: null,
    produced: false,
    marks: [],
    usage: null,
    calls: {},
    judging: [],
  };
}

/** The run after more events. Records that they do not touch keep their identity, so their cards are not drawn again. */
export function fold(run: Run, events: RunEvent[]): Run {
  const seen = run.events.at(-1)?.seq ?? 0;
  const fresh = events.filter((event) => event.seq > seen);
  if (!fresh.length) return run;
  const next = { ...run, records: new Map(run.records), latest: new Map(run.latest), events: run.events.concat(fresh) };
  for (const { seq, at, ...event } of fresh.filter((each) => !isOfChild(each))) {
    if (event.type === "plan") continue;
    if (event.type === "run") {
      const { type, ...changes } = event;
      next.state = { ...next.state, ...changes };
      continue;
    }
    const key = recordKey(event.id, event.lap);
    let record = next.records.get(key) ?? blankRecord(event.id, event.lap);
    if (event.type === "call") {
      const { type, id, lap, item, ...changes } = event;
      record = { ...record, calls: { ...record.calls, [item]: { ...record.calls[item], ...changes } } };
    } else {
      const { type, ...changes } = event;
      record = { ...record, ...changes };
    }
    next.records.set(key, record);
    if (record.lap >= (next.latest.get(record.id)?.lap ?? 0)) next.latest.set(record.id, record);
  }
  return next;
}

/** The planner's and the steps' together. One unknown part makes the whole unknown; null if no model was called. */
export function totalUsage(run: Run): Usage | null {
  const usages = [...run.setup.planning, ...[...run.records.values()].flatMap((record) => record.usage ?? [])];
  const total = (key: keyof Usage) =>
    usages.some((usage) => usage[key] === null) ? null : usages.reduce((sum, usage) => sum + (usage[key] ?? 0), 0);
  if (!usages.length) return null;
  return { input_tokens: total("input_tokens"), output_tokens: total("output_tokens"), cost: total("cost") };
}

export const marksIn = (run: Run) => [...new Set([...run.records.values()].flatMap((record) => record.marks))];
