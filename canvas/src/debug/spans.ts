/** When each step worked, and which of them the run had to wait for. */

import type { PlanView } from "../model/plan";
import { type Run, recordKey, type StepRecord } from "../model/run";

/** `from` and `to` are seconds on a clock that stands still while no step works. */
export interface Span {
  record: StepRecord;
  from: number;
  to: number;
  isCritical: boolean;
}

export interface Spans {
  spans: Span[];
  seconds: number;
  criticalSeconds: number;
  mostAtOnce: number;
}

interface Chain {
  record: StepRecord;
  seconds: number;
  before: Chain | undefined;
}

export function spansOf(view: PlanView, run: Run): Spans {
  const now = run.events.at(-1)?.at ?? 0;
  const spans = [...run.records.values()].flatMap((record): Span[] => {
    const [from, to] = [record.started, record.ended ?? (record.status === "running" ? now : null)];
    return from === null || to === null ? [] : [{ record, from, to: Math.max(from, to), isCritical: false }];
  });
  spans.sort((left, right) => left.from - right.from);
  // A pause of an hour would otherwise leave every bar a sliver.
  let [idle, busyUntil] = [0, 0];
  for (const span of spans) {
    idle += Math.max(0, span.from - busyUntil);
    busyUntil = Math.max(busyUntil, span.to);
    span.from -= idle;
    span.to -= idle;
  }
  const byRecord = new Map(spans.map((span) => [span.record, span]));
  const longest = longestChain(view, run, byRecord);
  for (let link = longest; link; link = link.before) {
    const span = byRecord.get(link.record);
    if (span) span.isCritical = true;
  }
  return { spans, seconds: busyUntil - idle, criticalSeconds: longest?.seconds ?? 0, mostAtOnce: mostAtOnce(spans) };
}

/** Records come in the order decided, so all that a step waited for comes before it. */
function longestChain(view: PlanView, run: Run, spans: Map<StepRecord, Span>): Chain | undefined {
  const forward = view.edges.filter((edge) => edge.kind !== "repeat");
  const entering = Map.groupBy(forward, (edge) => edge.target);
  const [byKey, byStep] = [new Map<string, Chain>(), new Map<string, Chain>()];
  const longer = (best: Chain | undefined, next: Chain | undefined) =>
    next && (!best || next.seconds >= best.seconds) ? next : best;
  for (const [key, record] of run.records) {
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
