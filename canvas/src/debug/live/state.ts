/** What `studio/debugging.py`, `forking.py` and `people.py` send, and what the debugger keeps of its own. */

import { create } from "zustand";
import { asText } from "../../model/format";
import type { Json } from "../../model/plan";
import type { Breakpoint, Run, StepRecord, Wait } from "../../model/run";
import { isUnderWay } from "../../studio/running";
import type { StudioState } from "../../studio/store";

export interface Stop extends Pick<Breakpoint, "step" | "at"> {
  /** As a person would type it; empty for one that always stops. */
  condition: string;
}

export interface Pin {
  key: string;
  step: string;
  /** Null for every lap. */
  lap: number | null;
  value: Json;
}

export interface OpenWait extends Wait {
  run: string;
  /** Its step, after the `plan` steps that lead to it. */
  label: string;
  lap: number;
  path: string;
  inner_plan: string | null;
  warning: string | null;
}

declare module "../../studio/protocol" {
  interface Parts {
    debug: { breakpoints: Stop[]; pause_on_failure: boolean; pins: Pin[]; looped: string[] };
    /** With neither a record nor a refusal, it is under way. */
    trial: { step: string; lap: number | null; record: StepRecord | null; refusal: string | null } | null;
    waits: { listed: OpenWait[]; count: number };
    left_waiting: { run: string; created: number; inputs: Record<string, string> }[];
  }
}

export interface Typed {
  text: string;
  is_json: boolean;
}

export const typedOf = (value: Json): Typed => ({ text: asText(value, 2), is_json: typeof value !== "string" });

export type Draft = ReadonlyMap<string, Typed>;

/** What was typed for each wait. It is kept here because several panels show a wait, and each may be drawn anew. */
const useDrafts = create<Record<string, Draft>>(() => ({}));
const UNTOUCHED: Draft = new Map();

export function useDraft({ run, id }: OpenWait): [Draft, (draft: Draft) => void] {
  const key = `${run} ${id}`;
  return [useDrafts((drafts) => drafts[key] ?? UNTOUCHED), (draft) => useDrafts.setState({ [key]: draft })];
}

/** `pinning` is the pin whose form is open. */
export const useDebugger = create<{ pinning: Omit<Pin, "key"> | null }>(() => ({ pinning: null }));

export const pausedSteps = (run: Run | null) =>
  [...(run?.latest.values() ?? [])].filter((record) => record.status === "paused");

/** It stays true while one step runs, so that the controls stand still. */
export const isHeld = (state: StudioState) => isUnderWay(state) && Boolean(state.run?.state.pausing);

export const canResume = ({ run }: StudioState) =>
  run !== null && ["failed", "cancelled", "interrupted"].includes(run.state.status);
