/** Where the debugger turns the person's eyes: to a clicked step's reasons, to a pause, and to what waits. */

import type { ReactFlowProps } from "@xyflow/react";
import { useEffect } from "react";
import type { CardNode, LineEdge } from "../../graph/elements";
import { leavesThatAre } from "../../model/children";
import { nameOf, ownersOf, split, topOf } from "../../model/paths";
import { INPUTS } from "../../model/plan";
import { type Located, type Run, recordKey } from "../../model/run";
import { editedSteps } from "../../studio/overlay";
import { type StudioState, selectedStep, shownRun, useStudio } from "../../studio/store";
import { openTo, pathNow, revealPath, setUnfolding, useUnfolding } from "../../studio/unfolded";
import { pausedSteps, useDebugger } from "./state";

/** Whether the person has gone back to editing since the run began. A click then only selects. */
let isEditing = false;

const isTypingAside = () =>
  Boolean(document.activeElement?.matches(".pb-side :is(input, textarea, [contenteditable])"));

/** A click on a card, or on an edge that leaves it. */
function explain(step: string) {
  const state = useStudio.getState();
  const isFresh = shownRun(state) !== null && !editedSteps(state).includes(topOf(step));
  if (isFresh && !isEditing && state.sideTab !== "breakpoints") useStudio.setState({ sideTab: "why" });
  else if (showsChat(state)) useStudio.setState({ sideTab: "edit" });
}

/** The chat is the first tab, so it is open unless another has been chosen. */
const showsChat = ({ parts, sideTab }: StudioState) => Boolean(parts.chat) && (sideTab === "chat" || sideTab === "");

export const EXPLAINING: ReactFlowProps<CardNode, LineEdge> = {
  onNodeClick: (event, { id }) => split(id)[1] !== INPUTS && !event.shiftKey && explain(id),
  onEdgeClick: (_, { source }) => explain(source),
};

/** The names of the parents that own a paused or waiting step. */
function holdingParents(run: Run | null): Set<string> {
  const held = [...pausedSteps(run), ...leavesThatAre(run, "waiting")];
  const names = new Set(held.map(({ path }) => nameOf(path)));
  return new Set([...names].flatMap((name) => ownersOf(name).map((_, at) => name.split("/", at + 1).join("/"))));
}

/** A parent opens once for all that its children hold up, so the person can fold it again. */
function openHolding(run: Run | null, before: Run | null) {
  const [{ unfolding }, known] = [useUnfolding.getState(), holdingParents(before)];
  const fresh = [...holdingParents(run)].filter((name) => !known.has(name) && !unfolding.get(name)?.isOpen);
  if (!fresh.length) return;
  setUnfolding(new Map([...unfolding, ...fresh.map((name) => [name, { isOpen: true, call: null }] as const)]));
}

/** A new pause, or another once one has ended. Whoever steps through an item stays in it for as long as it goes on. */
function pauseToShow(run: Run | null, before: Run | null, selected: string): Located | undefined {
  const [paused, known] = [pausedSteps(run), pausedSteps(before)];
  const keyOf = ({ path, record }: Located) => recordKey(path, record.lap);
  const knownKeys = new Set(known.map(keyOf));
  const fresh = paused.filter((each) => !knownKeys.has(keyOf(each)));
  const call = selected.slice(0, selected.indexOf("/") + 1);
  const isNear = ({ path }: Located) => call !== "" && path.startsWith(call);
  const isBusy = (each: Run | null) => leavesThatAre(each, "running").some(isNear);
  const wasNear = known.some(isNear) || isBusy(before);
  if (wasNear && (paused.some(isNear) || isBusy(run))) {
    return fresh.find(isNear) ?? (paused.length < known.length ? paused.find(isNear) : undefined);
  }
  // The step that hit a breakpoint pauses first. The others only stop because of it.
  const byKey = new Map(fresh.map((each) => [keyOf(each), each]));
  const inOrder = (run?.events.slice(before?.events.length) ?? []).map(
    (event) => event.type === "step" && event.status === "paused" && byKey.get(recordKey(event.id, event.lap)),
  );
  return (inOrder.find(Boolean) || fresh[0]) ?? (wasNear || paused.length < known.length ? paused[0] : undefined);
}

function notice(state: StudioState, before: StudioState) {
  if (state.run?.setup.id !== before.run?.setup.id) isEditing = false;
  else if (state.sideTab !== before.sideTab) isEditing = state.sideTab === "edit";
  if (state.opened !== before.opened) useDebugger.setState({ pinning: null });
  // Whoever switches a conversation on stays in the form, and so does whoever selects a step with no run to explain.
  const isEdited =
    state.parts.settings !== before.parts.settings && before.parts.settings && state.opened === before.opened;
  const isPicked =
    state.selection !== before.selection && selectedStep(state) !== selectedStep(before) && selectedStep(state);
  if (showsChat(state) && ((isEdited && !before.parts.chat) || (isPicked && !state.run))) {
    useStudio.setState({ sideTab: "edit" });
  }
  if (state.run === before.run && state.parts.waits === before.parts.waits) return;
  if (state.replay) return;
  const isSameRun = state.run?.setup.id === before.run?.setup.id;
  openHolding(state.run, isSameRun ? before.run : null);
  if (isTypingAside()) return;
  const selected = pathNow(selectedStep(state) ?? "");
  const next = pauseToShow(state.run, isSameRun ? before.run : null, selected);
  if (next) {
    if (pausedSteps(state.run).some(({ path }) => path === selected)) openTo(selected);
    else revealPath(next.path);
    useStudio.setState({ sideTab: "why", selection: { ...useStudio.getState().selection, lap: null } });
  } else if (state.parts.waits?.count && !(isSameRun && before.parts.waits?.count) && !showsChat(state)) {
    useStudio.setState({ sideTab: "waiting" });
  }
}

export function useAttention() {
  useEffect(() => {
    notice(useStudio.getState(), useStudio.getInitialState());
    return useStudio.subscribe(notice);
  }, []);
}
