/** What the debugger keeps of its own. */

import { useMemo } from "react";
import { create } from "zustand";
import { leavesThatAre } from "../../model/children";
import { asText } from "../../model/format";
import type { PinView, Typed, WaitView } from "../../model/generated";
import type { Json } from "../../model/plan";
import type { Run } from "../../model/run";
import { isUnderWay } from "../../studio/running";
import type { StudioState } from "../../studio/store";
import { recall, remember } from "../../studio/typing";

export type { PinView as Pin, StopView as Stop, Typed, WaitView as OpenWait } from "../../model/generated";

export const typedOf = (value: Json): Typed => ({ text: asText(value, 2), is_json: typeof value !== "string" });

export type Draft = ReadonlyMap<string, Typed>;

/** What was typed for each wait. It is kept here because several panels show a wait, and each may be drawn anew. */
const useDrafts = create<Record<string, Draft>>(() => ({}));

/** The tab keeps it through a reload too. */
export function useDraft({ run, id }: WaitView): [Draft, (draft: Draft) => void] {
  const key = `planboard.wait.${run}.${id}`;
  const found = useMemo((): Draft => new Map(JSON.parse(recall(key) ?? "[]")), [key]);
  function change(draft: Draft) {
    useDrafts.setState({ [key]: draft });
    remember(key, draft.size ? JSON.stringify([...draft]) : "");
  }
  return [useDrafts((drafts) => drafts[key] ?? found), change];
}

export interface Pinning extends Omit<PinView, "key" | "has_lapsed"> {
  /** That of the pin which is being changed. */
  key?: string;
  /** For a child, the name that stands for it only in the item and lap shown. */
  shown?: string;
}

/** `pinning` is the pin whose form is open. */
export const useDebugger = create<{ pinning: Pinning | null }>(() => ({ pinning: null }));

export const pausedSteps = (run: Run | null) => leavesThatAre(run, "paused");

/** It stays true while one step runs, so that the controls stand still. */
export const isHeld = (state: StudioState) => isUnderWay(state) && Boolean(state.run?.state.pausing);

export const canResume = ({ run }: StudioState) =>
  run !== null && ["failed", "cancelled", "interrupted"].includes(run.state.status);
