/** Which of a plan's edges say something that the others do not. */

import { INPUTS, type PlanEdge, type PlanView } from "../model/plan";

export type Link = [source: string, target: string];

/** A `spare` edge is drawn if it crosses nothing. An `implied` one is drawn only while one of its ends is in hand. */
type Standing = "needed" | "spare" | "implied";

interface Skeleton {
  /** The links between cards that decide the layout. One that only skips ahead would bend the main line. */
  links: Link[];
  /** For each of the view's edges. */
  standings: Standing[];
}

export const isRoute = ({ kind }: PlanEdge) => kind === "route" || kind === "repeat" || kind === "error";
const leadsBack = ({ kind, source, target, back }: PlanEdge) => kind === "repeat" || Boolean(back) || source === target;

const skeletons = new WeakMap<PlanView, Skeleton>();

export function skeletonOf(view: PlanView): Skeleton {
  const known = skeletons.get(view);
  if (known) return known;
  const next = new Map([INPUTS, ...view.cards.map(({ id }) => id)].map((id) => [id, new Set<string>()]));
  const cardOf = ({ source }: PlanEdge) => (next.has(source) ? source : INPUTS);
  // In the order of a card's outlets: its output is above its routes.
  const forward = view.edges.filter((edge) => !leadsBack(edge)).sort((a, b) => Number(isRoute(a)) - Number(isRoute(b)));
  for (const edge of forward) next.get(cardOf(edge))?.add(edge.target);
  const nearest = withoutShortCuts(next);
  const fed = new Set<string>();
  const standings = view.edges.map((edge): Standing => {
    if (isRoute(edge)) return "needed";
    // A step that reads its own laps says so on its card, and the line would lie on that of any other lap.
    if (leadsBack(edge)) return edge.back && edge.source === edge.target ? "implied" : "spare";
    if (!nearest.get(cardOf(edge))?.has(edge.target)) return edge.all_laps ? "spare" : "implied";
    if (cardOf(edge) !== INPUTS) return "needed";
    return fed.size < fed.add(edge.target).size ? "needed" : "spare";
  });
  const links = [...nearest].flatMap(([source, targets]) => [...targets].map((target): Link => [source, target]));
  skeletons.set(view, { links, standings });
  return { links, standings };
}

/** A card on a cycle, which only a broken plan has, keeps all its links. */
function withoutShortCuts(next: Map<string, Set<string>>): Map<string, Set<string>> {
  return new Map(
    [...next].map(([source, targets]) => {
      const further = new Set(targets.size > 1 ? [...targets].flatMap((id) => [...(next.get(id) ?? [])]) : []);
      for (const id of further) for (const after of next.get(id) ?? []) further.add(after);
      return [source, further.has(source) ? targets : new Set([...targets].filter((id) => !further.has(id)))];
    }),
  );
}
