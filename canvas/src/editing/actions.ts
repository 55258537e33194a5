/** What a person does to the plan, whether by pointer, menu or key. */

import type { Chosen } from "../graph/Graph";
import { FIT } from "../graph/viewport";
import type { Edit, Outlet } from "../model/generated";
import { split } from "../model/paths";
import { INPUTS, type PlanEdge } from "../model/plan";
import { focusOn, unlessGoneOn } from "../studio/focus";
import { select, selectedStep, showSideTab, toast, useStudio } from "../studio/store";
import { edit, send } from "../studio/transport";
import { pathNow, revealPath } from "../studio/unfolded";
import { cardsUnder, edgesUnder, inside, isOwn, presentFrame } from "./frames";
import { withPlacesKept } from "./placing";
import { type Placing, type Popup, stage, useEditing } from "./state";

export const open = (popup: Popup) => useEditing.setState({ popup });
export const close = () => useEditing.setState({ popup: null });
/** Those that can be edited. */
export const selectedSteps = () =>
  useStudio.getState().selection.steps.filter((id) => split(id)[1] !== INPUTS && isOwn(id));
export const cardOf = (id: string) => cardsUnder(split(id)[0]).find((card) => card.id === id);
export const hasLabel = (edge: PlanEdge) => edge.rule !== null;

export const isInsideParent = ({ steps, edge }: Chosen) =>
  edge ? !isOwn(edge.source) : steps.length > 0 && !steps.some(isOwn);

/** The edit, unless the selection lies inside a parent, which another plan's file decides. */
const outsideParents = (act: () => void) => () => {
  if (isInsideParent(useStudio.getState().selection)) toast("That is part of an inner plan. Edit it in its own plan.");
  else act();
};

/** Opens the palette for a step after the selected one, on the selected edge, or on its own. */
export const addStep = outsideParents(() => {
  const { edge } = useStudio.getState().selection;
  const [source, ...others] = selectedSteps();
  const from: Outlet | undefined = source && !others.length ? { source, port: "output" } : undefined;
  open({ kind: "palette", from, onEdge: edge ?? undefined, under: presentFrame() });
});

export async function addTool(tool: string, { from, onEdge, position, ...placing }: Placing) {
  const under = placing.under ?? split((onEdge ?? from)?.source ?? "")[0];
  const change: Edit = onEdge
    ? { op: "insert_step", tool, edge: onEdge, position }
    : inside(under, { op: "add_step", tool, from: from && { ...from, source: split(from.source)[1] }, position });
  const reply = await unlessGoneOn(edit(position ? withPlacesKept(change, under) : change));
  const added = reply?.added[0];
  if (!added) return;
  revealPath(pathNow(added));
  showSideTab("edit");
  if (from && askForLabel(from, added)) return;
  // The inspector gets the new step with the reply to its selection.
  const isAwaited = await unlessGoneOn(send("look").then(() => true));
  if (isAwaited && selectedStep(useStudio.getState()) === added) focusOn(firstArgument);
}

function firstArgument() {
  const marked = document.querySelector<HTMLElement>(".pb-side [data-autofocus]");
  return marked?.querySelector<HTMLElement>("input, textarea, [contenteditable]") ?? marked;
}

export async function connect(from: Outlet, target: string) {
  if (await unlessGoneOn(edit({ op: "connect", ...from, target }))) askForLabel(from, target);
}

/** A new route may have made a choice, whose condition is then only a guess. */
function askForLabel({ source, port }: Outlet, target: string): boolean {
  const ports = cardOf(source)?.ports.filter((each) => each.id !== "error") ?? [];
  if (port !== "route" || ports.length < 2) return false;
  const made = edgesUnder(split(source)[0]).findLast(
    (edge) => edge.source === source && edge.target === target && hasLabel(edge),
  );
  const isFallback = !made || ports[made.rule ?? 0]?.is_fallback;
  const rule = isFallback ? ports.length - 2 : made.rule;
  open({ kind: "label", edge: edgeOfRule(source, rule ?? 0) });
  return true;
}

/** An edge that stands for a rule, even one that leads only to END. */
export function edgeOfRule(source: string, rule: number): PlanEdge {
  const drawn = edgesUnder(split(source)[0]).find((edge) => edge.source === source && edge.rule === rule);
  return drawn ?? { source, target: "END", kind: "route", rule };
}

export const relabelSelection = outsideParents(() => {
  const { edge } = useStudio.getState().selection;
  if (edge && hasLabel(edge)) open({ kind: "label", edge });
});

export function disconnect(edge: PlanEdge) {
  select({});
  return edit({ op: "disconnect", edge });
}

/** Asks first if that would break other steps. */
export async function deleteSteps(ids: string[]) {
  const [breaks, closers = []] = await Promise.all([send("what_breaks", { ids }), send("gap_closers", { ids })]);
  if (breaks?.length) open({ kind: "delete", ids, breaks, closers });
  else if (breaks) await edit({ op: "delete_steps", ids });
}

export const areAllOff = (ids: string[]) => ids.every((id) => cardOf(id)?.disabled);

/** Switches the steps off, or on if they all are off. */
export function switchSteps(ids: string[]) {
  const value = !areAllOff(ids);
  edit({ op: "several", edits: ids.map((step) => ({ op: "set_step", step, key: "disabled", value })) });
}

export const deleteSelection = outsideParents(() => {
  const { edge } = useStudio.getState().selection;
  if (edge) disconnect(edge);
  else if (selectedSteps().length) deleteSteps(selectedSteps());
});

export async function selectAdded(adding: Promise<{ added: string[] } | undefined>) {
  const reply = await unlessGoneOn(adding);
  const step = reply?.added[0];
  if (!reply || !step) return;
  focusCard(step);
  select({ steps: reply.added });
}

export const duplicate = outsideParents(() => {
  const ids = selectedSteps();
  if (ids.length) selectAdded(edit({ op: "duplicate", ids }));
});
export const connectSelection = outsideParents(() => open({ kind: "connect" }));

export const groupSelection = outsideParents(() => {
  const ids = selectedSteps();
  if (ids.length) selectAdded(edit({ op: "group", ids }));
  else toast("Select the steps to group: hold Shift, and click them or drag around them.");
});

export const ungroup = (step: string) => selectAdded(edit({ op: "ungroup", step }));

export const ungroupSelection = outsideParents(() => {
  const [step, ...others] = selectedSteps();
  if (step && !others.length && cardOf(step)?.is_group) ungroup(step);
  else toast("Select one group to ungroup it.");
});

export async function tidy(under: string) {
  await edit(inside(under, { op: "tidy" }));
  requestAnimationFrame(() => view("fit"));
}

export function selectAll() {
  const under = presentFrame();
  const ids = [...(stage.sheets.get(under)?.folded.keys() ?? [])].filter((id) => !under || id !== INPUTS);
  select({ steps: ids.map((id) => under + id) });
}

/** Goes through the cards in the file's order, and so through the steps of each open group. */
export function selectNeighbour(direction: 1 | -1) {
  const namesUnder = (under: string): string[] =>
    stage.sheets.has(under) ? cardsUnder(under).flatMap(({ id }) => [id, ...namesUnder(`${id}/`)]) : [];
  const ids = [...(stage.sheets.get("")?.folded.has(INPUTS) ? [INPUTS] : []), ...namesUnder("")];
  const at = ids.indexOf(selectedStep(useStudio.getState()) ?? "");
  const next = ids.at(at < 0 ? Math.min(direction, 0) : (at + direction) % ids.length);
  if (next) focusCard(next);
}

export function focusCard(id: string) {
  revealPath(pathNow(id));
  const card = `.pb-canvas .react-flow__node[data-id="${CSS.escape(id)}"]`;
  focusOn(() => document.querySelector<HTMLElement>(card), { preventScroll: true });
}

export function closeInOn(id: string) {
  focusCard(id);
  useStudio.setState({ revealed: { step: id, closeUp: true } });
}

export function view(change: "fit" | "in" | "out") {
  if (change === "fit") stage.flow?.fitView(FIT);
  else if (change === "in") stage.flow?.zoomIn();
  else stage.flow?.zoomOut();
}
