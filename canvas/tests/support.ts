import type { Card, EdgeView, PlanView, SetupView } from "../src/model/generated";
import { blankRun, fold, type Run } from "../src/model/run";

export const SETUP: SetupView = { id: "r1", name: "plan", inputs: {}, parent: null, fork_of: null, planning: [] };

/** Events are numbered in order, and happen at the second of their number. */
export const numbered = (events: object[]) =>
  events.map((event, index) => ({ seq: index + 1, at: index + 1, ...event })) as Run["events"];

export const runOf = (events: object[]) => fold(blankRun(SETUP), numbered(events));
export const step = (id: string, fields: object) => ({ type: "step", id, lap: 1, ...fields });

const card = (id: string): Card => ({
  id,
  name: "",
  description: "",
  tool: "text",
  origin: "built-in",
  summary: "",
  traits: [],
  disabled: false,
  needs_approval: false,
  has_children: false,
  asks_person: false,
  ports: [],
});

/** A plan from chains of data edges, such as `a>b>c`. */
export function viewOf(chains: string[], layout: PlanView["layout"] = {}): PlanView {
  const paths = chains.map((chain) => chain.split(">"));
  const edges = paths.flatMap((ids) =>
    ids.slice(1).map((target, at): EdgeView => ({ source: ids[at] ?? "", target, kind: "data", rule: null })),
  );
  return { name: "", description: "", inputs: [], cards: [...new Set(paths.flat())].map(card), edges, layout };
}
