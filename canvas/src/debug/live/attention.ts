/** Where the debugger turns the person's eyes: to a clicked step's reasons, to a pause, and to what waits. */

import type { ReactFlowProps } from "@xyflow/react";
import { useEffect } from "react";
import type { CardNode, LineEdge } from "../../graph/elements";
import { INPUTS } from "../../model/plan";
import { reveal, type StudioState, selectedStep, shownRun, useStudio } from "../../studio/store";
import { pausedSteps, useDebugger } from "./state";

/** Whether the person has gone back to editing since the run began. A click then only selects. */
let isEditing = false;

const isTypingAside = () =>
  Boolean(document.activeElement?.matches(".pb-side :is(input, textarea, [contenteditable])"));

/** A click on a card, or on an edge that leaves it. */
function explain(step: string) {
  const state = useStudio.getState();
  const isFresh = shownRun(state) !== null && !state.parts.changes?.steps.includes(step);
  if (isFresh && !isEditing && state.sideTab !== "breakpoints") useStudio.setState({ sideTab: "why" });
}

export const EXPLAINING: ReactFlowProps<CardNode, LineEdge> = {
  onNodeClick: (event, { id }) => id !== INPUTS && !event.shiftKey && explain(id),
  onEdgeClick: (_, { source }) => explain(source),
};

function notice(state: StudioState, before: StudioState) {
  if (state.run?.setup.id !== before.run?.setup.id) isEditing = false;
  else if (state.sideTab !== before.sideTab) isEditing = state.sideTab === "edit";
  if (state.opened !== before.opened) useDebugger.setState({ pinning: null });
  if (state.run === before.run && state.parts.waits === before.parts.waits) return;
  if (state.replay || isTypingAside()) return;
  const [paused, known] = [pausedSteps(state.run), pausedSteps(before.run)];
  const isSameRun = state.run?.setup.id === before.run?.setup.id;
  const fresh = paused.find(({ id, lap }) => !isSameRun || !known.some((each) => each.id === id && each.lap === lap));
  const isStillChosen = paused.some((record) => record.id === selectedStep(state));
  const next = fresh ?? (paused.length < known.length ? paused[0] : undefined);
  if (next) {
    if (!isStillChosen) reveal(next.id);
    useStudio.setState({ sideTab: "why", selection: { ...useStudio.getState().selection, lap: null } });
  } else if (state.parts.waits?.count && !(isSameRun && before.parts.waits?.count)) {
    useStudio.setState({ sideTab: "waiting" });
  }
}

export function useAttention() {
  useEffect(() => {
    notice(useStudio.getState(), useStudio.getInitialState());
    return useStudio.subscribe(notice);
  }, []);
}
