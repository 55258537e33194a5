/** When each step worked, and which of them the run had to wait for. */

import type { Plans } from "../model/children";
import { grown } from "../model/growth";
import type { PlanView } from "../model/plan";
import { type Frame, frameUnder, type Run, recordKey, type StepRecord } from "../model/run";

/** `from` and `to` are seconds on a clock that stands still while no step works. */
export interface Span {
  record: StepRecord;
  path: string;
  /** The frames of its children. A parent's span is from the first of them to the last. */
  inside: Branch[];
  from: number;
  to: number;
  isCritical: boolean;
}

interface Spans {
  /** In the order in which they began, each followed by its children. */
  spans: Span[];
  seconds: number;
  criticalSeconds: number;
  mostAtOnce: number;
}

interface Branch {
  view: PlanView | undefined;
  frame: Frame;
  spans: Span[];
}

interface Chain {
  record: StepRecord;
  seconds: number;
  before: Chain | undefined;
}

export function spansOf(view: PlanView, run: Run, plans?: Plans["plans"]): Spans {
  const now = run.events.at(-1)?.at ?? 0;
  const leaves: Span[] = [];
  function branchOf(frame: Frame, view: PlanView | undefined): Branch {
    const spans = [...frame.records.values()].flatMap((record): Span[] => {
      const inside = Object.entries(record.calls).flatMap(([item, { plan }]) => {
        const children = frameUnder(run, frame, record, item);
        const branch = children && branchOf(children, plans?.[plan ?? ""]);
        return branch?.spans.length ? [branch] : [];
      });
      const [from, to] = [record.started, record.ended ?? (record.status === "running" ? now : null)];
      const span = { record, path: frame.prefix + record.id, inside, from: 0, to: 0, isCritical: false };
      if (inside.length) return [span];
      if (from === null || to === null) return [];
      leaves.push(Object.assign(span, { from, to: Math.max(from, to) }));
      return [span];
    });
    return { view: view && grown(view, frame), frame, spans };
  }
  const top = branchOf(run, view);
  leaves.sort((left, right) => left.from - right.from);
  // A pause of an hour would otherwise leave every bar a sliver.
  let [idle, busyUntil] = [0, 0];
  for (const span of leaves) {
    idle += Math.max(0, span.from - busyUntil);
    busyUntil = Math.max(busyUntil, span.to);
    span.from -= idle;
    span.to -= idle;
  }
  const spans = inOrder(top);
  return { spans, seconds: busyUntil - idle, criticalSeconds: markCritical(top), mostAtOnce: mostAtOnce(leaves) };
}

/** It also stretches each parent over its children. */
function inOrder({ spans }: Branch): Span[] {
  const families = spans.map((span) => {
    const below = span.inside.flatMap(inOrder);
    if (below.length) {
      span.from = below.reduce((least, each) => Math.min(least, each.from), Number.POSITIVE_INFINITY);
      span.to = endOf(below);
    }
    return { span, below };
  });
  return families.sort((a, b) => a.span.from - b.span.from).flatMap(({ span, below }) => [span, ...below]);
}

const endOf = (spans: Span[]) => spans.reduce((most, each) => Math.max(most, each.to), 0);

/** Gives the chain's seconds. Inside a parent on it, it goes through the call that ended last. */
function markCritical({ view, frame, spans }: Branch): number {
  const byRecord = new Map(spans.map((span) => [span.record, span]));
  const longest = longestChain(view, frame, byRecord);
  for (let link = longest; link; link = link.before) {
    const span = byRecord.get(link.record);
    if (span) span.isCritical = true;
    const last = span?.inside.findLast((branch) => endOf(branch.spans) === span.to);
    if (last) markCritical(last);
  }
  return longest?.seconds ?? 0;
}

/** Records come in the order decided, so all that a step waited for comes before it. */
function longestChain(view: PlanView | undefined, frame: Frame, spans: Map<StepRecord, Span>): Chain | undefined {
  const forward = view?.edges.filter((edge) => edge.kind !== "repeat") ?? [];
  const entering = Map.groupBy(forward, (edge) => edge.target);
  const [byKey, byStep] = [new Map<string, Chain>(), new Map<string, Chain>()];
  const longer = (best: Chain | undefined, next: Chain | undefined) =>
    next && (!best || next.seconds >= best.seconds) ? next : best;
  for (const [key, record] of frame.records) {
    const named = [...record.causes, ...Object.values(record.sources)].map((each) => byKey.get(recordKey(...each)));
    const drawn = (entering.get(record.id) ?? []).map((edge) => byStep.get(edge.source));
    const before = [...named, ...drawn].reduce(longer, undefined);
    const span = spans.get(record);
    const chain = { record, before, seconds: (before?.seconds ?? 0) + (span ? span.to - span.from : 0) };
    byKey.set(key, chain);
    byStep.set(record.id, chain);
  }
  return [...byKey.values()].reduce<Chain | undefined>(longer, undefined);
}

function mostAtOnce(spans: Span[]): number {
  const changes = spans.flatMap(({ from, to }) =>
    to > from
      ? [
          { at: from, by: 1 },
          { at: to, by: -1 },
        ]
      : [],
  );
  changes.sort((left, right) => left.at - right.at || left.by - right.by);
  let [working, most] = [0, 0];
  for (const { by } of changes) {
    working += by;
    most = Math.max(most, working);
  }
  return most;
}
