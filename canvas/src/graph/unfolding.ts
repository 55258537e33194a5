/** Which parents are open, and whose children each shows. A card on the canvas is known by its name. */

import { type ChildCall, callsOf, callToShow, inputsOf, type Plans, plannedFor } from "../model/children";
import { grown, withDraft } from "../model/growth";
import { type CallKey, nameOf, ownersOf, split } from "../model/paths";
import type { Card, PlanView } from "../model/plan";
import type { Frame, Run } from "../model/run";
import { placedAsAdded } from "./growing";

export interface Unfolded {
  /** Undefined until a person opens or folds it. */
  isOpen?: boolean;
  /** Null to follow the run. */
  call: CallKey | null;
}

/** By the parents' names. */
export type Unfolding = ReadonlyMap<string, Unfolded>;

export const FOLDED: Unfolding = new Map();

/** With each parent of that path open, at the lap and item that lead to it. */
export function unfoldTo(unfolding: Unfolding, path: string): Unfolding {
  const owners = ownersOf(path);
  const names = owners.map((_, depth) => owners.slice(0, depth + 1).map(({ id }) => id));
  const opened = owners.map(({ lap, item }, depth): [string, Unfolded] => [
    names[depth]?.join("/") ?? "",
    { isOpen: true, call: { lap, item } },
  ]);
  return opened.length ? new Map([...unfolding, ...opened]) : unfolding;
}

/** The path of the child that the card with that name stands for. Past where the run has come, it is the name. */
export function pathOf(run: Run | null | undefined, unfolding: Unfolding, name: string): string {
  const ids = name.split("/");
  let [frame, depth]: [Frame | null | undefined, number] = [run, 0];
  for (; run && frame && depth < ids.length - 1; depth++) {
    const wanted = unfolding.get(ids.slice(0, depth + 1).join("/"))?.call;
    const call = callToShow(callsOf(run, frame, ids[depth] as string), wanted);
    if (!call) break;
    frame = call.frame;
  }
  return (frame?.prefix ?? "") + ids.slice(depth).join("/");
}

/** The steps of one plan on the canvas: the top level, or the inside of an open parent. */
export interface Level {
  /** What stands before each id in its name. */
  under: string;
  view: PlanView;
  frame: Frame | null;
  /** Texts to show in place of the inputs' defaults. */
  inputs: Record<string, string>;
  isStale: (step: string) => boolean;
  /** Whether its steps are part of the open file. */
  isOwn: boolean;
  parents: Map<string, Parent>;
}

export interface Parent {
  name: string;
  calls: ChildCall[];
  shown: ChildCall | undefined;
  isOpen: boolean;
  /** Whether it is a group in the open file. */
  isOwn: boolean;
  view: PlanView | undefined;
  /** Null while it is folded, or if its plan is not known. */
  inside: Level | null;
  /** Why its plan is not known. */
  note: string;
  /** The name of its plan, and whether a file of that name can be opened. */
  plan: string;
  hasFile: boolean;
}

interface Shown {
  run?: Run | null;
  inputs?: Record<string, string>;
  stale?: ReadonlySet<string>;
}

export function levelsOf(plans: Plans, { run, inputs, stale }: Shown, unfolding: Unfolding): Level {
  function levelOf(level: Omit<Level, "parents">): Level {
    const { under, view, frame } = level;
    const parents = view.cards.filter((card) => card.has_children);
    const parentOf = ({ id: step, tool, is_group, is_graph, node }: Card): Parent => {
      const name = under + step;
      const { isOpen: wasOpened, call: wanted } = unfolding.get(name) ?? {};
      const calls = run && frame ? callsOf(run, frame, step) : [];
      const [shown, planned, isStale] = [callToShow(calls, wanted), plannedFor(plans, name), level.isStale(step)];
      // As at the top level, a plan that has changed is drawn as it is now, with the old run marked out of date.
      const isOwn = Boolean(level.isOwn && is_group && planned?.plan);
      const id = (isOwn || isStale || !shown ? planned?.plan : null) ?? shown?.plan ?? "";
      const opening = plans.plans?.[id];
      const inner =
        opening && shown && id === shown.plan
          ? withDraft(grown(opening, shown.frame), plans.drafts?.[shown.frame.prefix])
          : opening;
      // Steps that are added as it runs can be seen nowhere else, so such a parent opens by itself, as a group or a graph does.
      const isOpen = wasOpened ?? (Boolean(is_group || (is_graph && !node)) || inner !== opening);
      const ranAs = shown?.record.tool === "plan" && id === shown.plan ? run?.plans.get(id) : undefined;
      const inside = inner && {
        under: `${name}/`,
        view: opening?.cards.length === 0 && !is_group ? placedAsAdded(inner) : inner,
        frame: shown?.frame ?? null,
        inputs: shown && !isStale ? inputsOf(inner, shown) : unknownInputs(inner, is_group ? null : name),
        isStale: (child: string) => (isOwn ? (stale?.has(`${name}/${child}`) ?? false) : isStale),
        isOwn,
      };
      return {
        name,
        calls,
        shown,
        isOpen,
        isOwn,
        view: inner,
        inside: isOpen && inside ? levelOf(inside) : null,
        note: planned?.note || "Its steps have not run.",
        plan: tool === "plan" ? (planned?.file ?? ranAs ?? "") : "",
        hasFile: tool === "plan" && Boolean(planned?.file ?? (ranAs && planned)),
      };
    };
    return { ...level, parents: new Map(parents.map((card) => [card.id, parentOf(card)])) };
  }
  const isStale = (step: string) => stale?.has(step) ?? false;
  return levelOf({ under: "", view: plans.view, frame: run ?? null, inputs: inputs ?? {}, isStale, isOwn: true });
}

/** Until a parent has run, its plan's defaults may not be what its children get. */
const unknownInputs = (view: PlanView, parent: string | null) =>
  Object.fromEntries(
    view.inputs.map(({ name }) => [
      name,
      parent ? `from #${split(nameOf(parent))[1]}` : name === "item" ? "each item" : "from outside",
    ]),
  );

/** The level and each that is open in it, outer ones first. */
export const allLevels = (level: Level): Level[] => [
  level,
  ...[...level.parents.values()].flatMap(({ inside }) => (inside ? allLevels(inside) : [])),
];
