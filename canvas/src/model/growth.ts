/** A frame's plan with the steps that were added as it ran. It mirrors `Frame.plan` in `run/model/records.py`. */

import type { Drafted } from "./generated";
import { type Card, edgeId, type PlanView } from "./plan";
import type { Frame } from "./run";

const known = new WeakMap<Frame["records"], [opening: PlanView, grown: PlanView]>();

/** It is the view itself if nothing was added. A step that is added again keeps its first card, unless it has gained ports. */
export function grown(opening: PlanView, { records }: Pick<Frame, "records">): PlanView {
  const [from, view] = known.get(records) ?? [];
  if (view && from === opening) return view;
  const added = [...records.values()].flatMap((record) => record.added ?? []);
  const byId = new Map<string, Card>();
  for (const card of [...opening.cards, ...added.map(({ card }) => card)]) {
    const first = byId.get(card.id);
    if (!first || (card.node && card.ports.length > first.ports.length)) byId.set(card.id, card);
  }
  const cards = [...byId.values()];
  const edges = firstOfEach([...opening.edges, ...added.flatMap(({ edges }) => edges)], edgeId);
  const made = added.length ? { ...opening, cards, edges } : opening;
  known.set(records, [opening, made]);
  return made;
}

const drafted = new WeakMap<Drafted, [before: PlanView, after: PlanView]>();

/** With the steps that a model is still writing, or that wait for review. */
export function withDraft(view: PlanView, draft: Drafted | undefined): PlanView {
  if (!draft) return view;
  const [from, known] = drafted.get(draft) ?? [];
  if (known && from === view) return known;
  const cards = firstOfEach([...view.cards, ...draft.cards], ({ id }) => id);
  const made = { ...view, cards, edges: firstOfEach([...view.edges, ...draft.edges], edgeId) };
  drafted.set(draft, [view, made]);
  return made;
}

function firstOfEach<T>(all: T[], keyOf: (each: T) => string): T[] {
  const seen = new Set<string>();
  return all.filter((each) => !seen.has(keyOf(each)) && seen.add(keyOf(each)));
}
