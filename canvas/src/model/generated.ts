/** Generated from the Python types by `make types`. Do not edit. */

import type {Json} from "./json";

export type Generated =
  | AnswerWait
  | Attempt
  | Breakpoint
  | Call
  | CallEvent
  | Card
  | Command
  | Control
  | EdgeView
  | Event
  | Exchange
  | ForceRule
  | Hold
  | Input
  | Key
  | Mark
  | NearMiss
  | PlanEvent
  | PlanView
  | Port
  | Retry
  | RuleFix
  | RunEvent
  | RunState
  | RunStatus
  | RunTo
  | SetArgs
  | SetBreakpoints
  | SetOutput
  | SetPace
  | StepEvent
  | StepOnce
  | StepRecord
  | StepStatus
  | Stream
  | Usage
  | Verdict
  | Wait;
export type Command =
  Control | SetPace | SetBreakpoints | StepOnce | RunTo | SetArgs | SetOutput | ForceRule | Retry | AnswerWait;
export type Event = RunEvent | StepEvent | CallEvent | PlanEvent;
export type Hold = "before" | "after" | "failure";
/**
 * @minItems 2
 * @maxItems 2
 */
export type Key = [string, number];
export type Mark = "pinned" | "sample" | "edited" | "edited-args" | "forced" | "reused" | "redacted";
export type RunStatus = "queued" | "running" | "paused" | "waiting" | "done" | "failed" | "cancelled" | "interrupted";
export type StepStatus =
  "pending" | "running" | "paused" | "waiting" | "done" | "skipped" | "failed" | "blocked" | "cancelled";

/**
 * Ends the wait with that id: by `answer`, or by `approve` with optional `args`.
 */
export interface AnswerWait {
  do: "answer";
  wait: string;
  by?: string | null;
  answer?: Json;
  approve?: boolean;
  args?: {
    [k: string]: Json;
  } | null;
}
/**
 * One try of a call. Only one that failed keeps its `error`, and the `output` that was turned down.
 */
export interface Attempt {
  started?: number;
  ended?: number;
  error?: string;
  output?: Json;
  exchanges?: Exchange[];
}
/**
 * Before a step, `when` is about its arguments (the argument, if it has just one); after it, about its output.
 */
export interface Breakpoint {
  step: string;
  at: "before" | "after";
  when?: Json;
}
/**
 * A step makes the one call "", or with `for_each` the calls "0", "1" and so on.
 */
export interface Call {
  attempts?: Attempt[];
  /**
   * How many attempts count against `retries`. A resumed step starts at none.
   */
  tries?: number;
  done?: boolean;
  /**
   * Set for an item of `for_each` once it is done.
   */
  output?: Json;
  /**
   * The arguments as the plan filled them in, if a person corrected them on approval.
   */
  proposed?: {
    [k: string]: Json;
  };
  wait?: Wait | null;
  approved?: boolean;
  rejected?: boolean;
  answered?: boolean;
  answer?: Json;
  /**
   * Set if it failed because the run's `answers` hold none for it.
   */
  unanswered?: "approve" | "ask";
  /**
   * Who approved, rejected or answered, if people sign in.
   */
  by?: string | null;
  /**
   * The id of the plan whose steps are this call's children.
   */
  plan?: string | null;
  /**
   * When the attempt began whose children are under way.
   */
  since?: number | null;
  /**
   * The run that release 0.1.0 made for these children. Their idempotency keys derive from it.
   */
  inner_run?: string;
}
export interface CallEvent {
  seq: number;
  at: number;
  attempts?: Attempt[];
  tries?: number;
  done?: boolean;
  output?: Json;
  proposed?: {
    [k: string]: Json;
  };
  wait?: Wait | null;
  approved?: boolean;
  rejected?: boolean;
  answered?: boolean;
  answer?: Json;
  unanswered?: "approve" | "ask";
  by?: string | null;
  plan?: string | null;
  since?: number | null;
  inner_run?: string;
  type: "call";
  id: string;
  lap: number;
  item: string;
}
export interface Card {
  id: string;
  name: string;
  description: string;
  tool: string;
  /**
   * None if there is no such tool.
   */
  origin: string | null;
  summary: string;
  traits: string[];
  ports: Port[];
}
/**
 * `stop` cancels the run, and `resume` goes on after a pause, a failure, a stop or a crash.
 *
 * `pause` starts no further step, and `continue` lets all go on.
 */
export interface Control {
  do: "stop" | "resume" | "pause" | "continue";
}
/**
 * The source of a data edge may be an input's name.
 */
export interface EdgeView {
  source: string;
  target: string;
  kind: "route" | "repeat" | "error" | "data" | "depends";
  rule: number | null;
}
/**
 * One request to a model, exactly as sent, and its reply.
 */
export interface Exchange {
  model: string;
  messages: {
    [k: string]: string;
  }[];
  reply: string;
  reasoning?: string;
  usage: Usage;
  error?: string;
}
/**
 * A paused step will take the rule with that index.
 */
export interface ForceRule {
  do: "force";
  step: string;
  rule: number;
}
/**
 * `text` is the default as a person would type it, or None if the input is required.
 */
export interface Input {
  name: string;
  text: string | null;
}
export interface NearMiss {
  sentence: string;
  fix?: RuleFix;
}
export interface PlanEvent {
  seq: number;
  at: number;
  name: string;
  plan: {
    [k: string]: Json;
  };
  type: "plan";
  id: string;
}
export interface PlanView {
  name: string;
  description: string;
  inputs: Input[];
  cards: Card[];
  edges: EdgeView[];
  layout: {
    [k: string]: number[];
  };
}
/**
 * One way out of a step: a rule by its index, or `on_error`.
 */
export interface Port {
  id: number | "error";
  label: string;
  /**
   * Its condition as a person would type it.
   */
  text: string;
  ends: boolean;
  repeat: number | null;
}
/**
 * Calls a paused step's tool again.
 */
export interface Retry {
  do: "retry";
  step: string;
}
/**
 * A condition that would have held. `words` describes `when`.
 */
export interface RuleFix {
  label: string;
  when: Json;
  words: string;
}
export interface RunEvent {
  seq: number;
  at: number;
  status?: RunStatus;
  result?: Json;
  error?: string | null;
  started?: number | null;
  ended?: number | null;
  pausing?: boolean;
  breakpoints?: Breakpoint[];
  pause_on_failure?: boolean;
  run_to?: string | null;
  pace?: number;
  commands?: number;
  type: "run";
}
/**
 * What `run` events change.
 */
export interface RunState {
  status: RunStatus;
  result: Json;
  error: string | null;
  started: number | null;
  ended: number | null;
  /**
   * No further step starts until the person steps or continues.
   */
  pausing: boolean;
  breakpoints: Breakpoint[];
  pause_on_failure: boolean;
  run_to: string | null;
  /**
   * The least time in seconds that a step shows as running.
   */
  pace: number;
  /**
   * How many stored commands have been carried out.
   */
  commands: number;
}
/**
 * Continues, and pauses before that step.
 */
export interface RunTo {
  do: "run_to";
  step: string;
}
/**
 * A paused step will be called with these. With `for_each` they are a list.
 */
export interface SetArgs {
  do: "set_args";
  step: string;
  args:
    | {
        [k: string]: Json;
      }
    | {
        [k: string]: Json;
      }[];
}
export interface SetBreakpoints {
  do: "breakpoints";
  breakpoints: Breakpoint[];
  pause_on_failure?: boolean;
}
/**
 * Gives a paused step its output, and pauses after it.
 */
export interface SetOutput {
  do: "set_output";
  step: string;
  output: Json;
}
export interface SetPace {
  do: "pace";
  seconds: number;
}
export interface StepEvent {
  seq: number;
  at: number;
  status?: StepStatus;
  tool?: string;
  args?: Json;
  output?: Json;
  produced?: boolean;
  error?: string | null;
  started?: number | null;
  ended?: number | null;
  why?: string;
  causes?: Key[];
  sources?: {
    [k: string]: Key;
  };
  rules?: Verdict[];
  rule?: number | null;
  to?: string[];
  hold?: Hold | null;
  marks?: Mark[];
  usage?: Usage | null;
  calls?: {
    [k: string]: Call;
  };
  judging?: Exchange[];
  type: "step";
  id: string;
  lap: number;
}
/**
 * Lets one paused step go on.
 */
export interface StepOnce {
  do: "step";
  step?: string | null;
}
/**
 * It has every field, from `blank_record` on.
 */
export interface StepRecord {
  status: StepStatus;
  tool: string;
  args: Json;
  output: Json;
  produced: boolean;
  error: string | null;
  started: number | null;
  ended: number | null;
  why: string;
  causes: Key[];
  sources: {
    [k: string]: Key;
  };
  rules: Verdict[];
  rule: number | null;
  to: string[];
  hold: Hold | null;
  marks: Mark[];
  usage: Usage | null;
  calls: {
    [k: string]: Call;
  };
  judging: Exchange[];
  id: string;
  lap: number;
}
/**
 * A model's reply so far.
 */
export interface Stream {
  text?: string;
  thinking?: string;
}
/**
 * None is unknown, which is not 0. Cost is in US dollars.
 */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost: number | null;
}
/**
 * A rule of a step, in order. `held` is None for one that was not tried, or was passed over as `spent`.
 *
 * `filled`, `filled_words`, `reason`, `tested` and `miss` hold pieces of the run's values, which a report may omit.
 */
export interface Verdict {
  when: Json;
  to: string | string[];
  held: boolean | null;
  /**
   * `when` in words, such as `is at least #limit`. A rule with no `when` has none.
   */
  words?: string;
  /**
   * `when` with the values of its references, if it has any.
   */
  filled?: Json;
  filled_words?: string;
  /**
   * Why it held, as the start of a sentence for people who know nothing of plans.
   */
  reason?: string;
  /**
   * The value that `of` named, quoted and cut short. Without `of`, the rule tested the step's output.
   */
  tested?: string;
  /**
   * Why a rule that did not hold nearly did.
   */
  miss?: NearMiss;
  repeat?: number;
  spent?: boolean;
}
/**
 * What a call waits for: an approval of `args`, or an answer to `question`.
 */
export interface Wait {
  id: string;
  kind: "approve" | "ask";
  args?: {
    [k: string]: Json;
  };
  /**
   * The call was approved before, and may already have had its effect.
   */
  again?: boolean;
  question?: string;
  choices?: string[] | null;
}
