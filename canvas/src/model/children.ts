/** Finding the children of a step in a run, and the plans that they belong to. */

import { asText } from "./format";
import type { Drafted, PlannedChildren } from "./generated";
import { grown } from "./growth";
import { asMapping } from "./json";
import { type CallKey, nameOf, ownersOf, prefixUnder, split } from "./paths";
import type { Json, PlanView } from "./plan";
import {
  childrenOf,
  type Frame,
  frameUnder,
  type Located,
  type Run,
  recordKey,
  type StepRecord,
  type StepStatus,
  walk,
} from "./run";

/** A plan, and the plans that its steps run. */
export interface Plans {
  view: PlanView;
  /** By id. */
  plans?: Record<string, PlanView>;
  /** What each parent would run now, by its name. */
  planned?: Record<string, PlannedChildren>;
  /** Steps that are written and have yet to be added, by the prefix of their frame. */
  drafts?: Record<string, Drafted>;
}

/** A call that has children. */
export interface ChildCall extends CallKey {
  record: StepRecord;
  plan: string;
  frame: Frame;
  status: StepStatus;
}

const NO_PLAN: PlanView = { name: "", description: "", inputs: [], cards: [], edges: [], layout: {} };

/** The statuses that a person looks for, the most pressing first. */
export const PRESSING = ["paused", "waiting", "failed"] as const;

const known = new WeakMap<Run, Map<string, ChildCall[]>>();

/** Those of a step in every lap and item, in order. */
export function callsOf(run: Run, frame: Frame, step: string): ChildCall[] {
  const byPath = known.get(run) ?? new Map<string, ChildCall[]>();
  known.set(run, byPath);
  let calls = byPath.get(frame.prefix + step);
  if (calls) return calls;
  calls = [];
  for (let lap = 1; lap <= (frame.latest.get(step)?.lap ?? 0); lap++) {
    const record = frame.records.get(recordKey(step, lap));
    for (const [item, { plan, since, attempts }] of Object.entries(record?.calls ?? {})) {
      const children = record && frameUnder(run, frame, record, item);
      if (!plan || !children) continue;
      const ending = since ? "running" : attempts?.at(-1)?.error ? "failed" : "done";
      calls.push({ lap, item, record, plan, frame: children, status: statusIn(run, children) ?? ending });
    }
  }
  byPath.set(frame.prefix + step, calls);
  return calls;
}

/** As it is shown. A parent's record says `waiting` also while a child of its own is paused. */
export function statusOf(run: Run, frame: Frame, record: StepRecord): StepStatus {
  const below = record.status === "waiting" ? childrenOf(run, frame, record) : [];
  return below.some((each) => statusIn(run, each) === "paused") ? "paused" : record.status;
}

/** The step's last lap, unless one beside it needs a person, is under way or has failed, as among those of a `Send`. */
export function lapToShow(run: Run, frame: Frame, step: string): StepRecord | undefined {
  const last = frame.latest.get(step);
  if (!last?.node || last.lap === 1) return last;
  const laps = Array.from({ length: last.lap }, (_, at) => frame.records.get(recordKey(step, at + 1)) ?? last);
  const having = (status: StepStatus) => laps.find((each) => statusOf(run, frame, each) === status);
  const hasFailedBeside = ({ status, node }: StepRecord) =>
    status === "failed" && `${node?.superstep}` === `${last.node?.superstep}`;
  return having("paused") ?? having("waiting") ?? having("running") ?? laps.find(hasFailedBeside) ?? last;
}

/** What keeps a frame from being done, if anything does. */
function statusIn(run: Run, frame: Frame): StepStatus | undefined {
  const statuses = new Set<StepStatus>();
  for (const [step, last] of frame.latest) {
    const record = lapToShow(run, frame, step) ?? last;
    if (record.status !== "failed" || !record.to.length) statuses.add(statusOf(run, frame, record));
  }
  return ([...PRESSING, "running", "interrupted", "cancelled"] as const).find((status) => statuses.has(status));
}

/** The call that is `wanted`. Failing that, the first that needs a person or is under way, or one of the last lap. */
export function callToShow(calls: ChildCall[], wanted: CallKey | null | undefined): ChildCall | undefined {
  const chosen = wanted && calls.find(({ lap, item }) => lap === wanted.lap && item === wanted.item);
  if (chosen) return chosen;
  const last = calls.filter(({ lap }) => lap === calls.at(-1)?.lap);
  const having = (status: StepStatus) => (status === "failed" ? last : calls).find((call) => call.status === status);
  return [...PRESSING, "running" as const].map(having).find(Boolean) ?? last[0];
}

/** The arguments of a call by name. A report may hold none. */
export function argumentsOf({ record, item }: Pick<ChildCall, "record" | "item">): Record<string, Json> {
  return asMapping(Array.isArray(record.args) ? record.args[Number(item)] : record.args);
}

/** The text of each input of a call's plan. */
export function inputsOf(view: PlanView, call: Pick<ChildCall, "record" | "item">): Record<string, string> {
  const args = new Map(Object.entries(argumentsOf(call)));
  const texts = view.inputs.map(({ name, text }) => [name, args.has(name) ? asText(args.get(name) ?? null) : text]);
  return Object.fromEntries(texts.filter(([, text]) => text !== null));
}

export const plannedFor = ({ planned }: Plans, name: string) =>
  planned && Object.hasOwn(planned, name) ? planned[name] : undefined;

/** The plan under that prefix, if it is part of the open file: the whole plan, or a group that lies in groups alone. */
export function editableView(plans: Plans, under: string): PlanView | undefined {
  if (!under) return plans.view;
  const name = under.slice(0, -1);
  const [above, id] = split(name);
  const isGroup = editableView(plans, above)?.cards.some((card) => card.id === id && card.is_group);
  return isGroup ? plans.plans?.[plannedFor(plans, name)?.plan ?? ""] : undefined;
}

/**
 * The plan and the run as the steps with that prefix see them: the run's records and inputs are those of their frame.
 * Where the run has not come, the plan is the file's and there are no records.
 */
export function enter(plans: Plans, run: Run, prefix: string): { view: PlanView; run: Run } {
  let [view, inner] = [plans.view, run];
  for (const { id, lap, item } of ownersOf(prefix)) {
    const [path, record] = [inner.prefix + id, inner.records.get(recordKey(id, lap))];
    view = plans.plans?.[record?.calls[item]?.plan ?? plannedFor(plans, nameOf(path))?.plan ?? ""] ?? NO_PLAN;
    const frame = (record && frameUnder(run, inner, record, item)) ?? {
      prefix: prefixUnder(path, { lap, item }),
      records: new Map(),
      latest: new Map(),
    };
    view = grown(view, frame);
    inner = { ...run, ...frame, setup: { ...run.setup, inputs: record ? inputsOf(view, { record, item }) : {} } };
  }
  return { view, run: inner };
}

/** The card of the step or child with that path or name. */
export function cardAt(plans: Plans, run: Run | null | undefined, path: string) {
  const [prefix, id] = split(path);
  const planned = () => plans.plans?.[plannedFor(plans, nameOf(prefix.slice(0, -1)))?.plan ?? ""];
  const view = !prefix ? plans.view : run ? enter(plans, run, prefix).view : planned();
  return view?.cards.find((card) => card.id === id);
}

/** The step or child in that lap, or else in the one to show. */
export function recordAt(run: Run, path: string, lap: number | null): StepRecord | undefined {
  const [prefix, id] = split(path);
  const inner = enter({ view: NO_PLAN }, run, prefix).run;
  return (lap === null ? undefined : inner.records.get(recordKey(id, lap))) ?? lapToShow(inner, inner, id);
}

export const isLeaf = (record: StepRecord) => !Object.values(record.calls).some((call) => call.plan);

/** The steps and children with that status, less the parents that have it only because their children do. */
export function leavesThatAre(run: Run | null | undefined, status: StepStatus | undefined): Located[] {
  const isOwn = (record: StepRecord) =>
    status === "paused" || isLeaf(record) || Object.values(record.calls).some((call) => call.wait);
  return run ? walk(run).filter(({ record }) => record.status === status && isOwn(record)) : [];
}

/** Such as "lap 2, item 0". It is empty for a step's only call. */
export const callWords = ({ lap, item }: CallKey, hasLaps: boolean) =>
  [hasLaps && `lap ${lap}`, item && `item ${item}`].filter(Boolean).join(", ");
