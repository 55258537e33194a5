import { create } from "zustand";
import type { Revealed } from "../graph/viewport";
import type { Parts } from "../model/generated";
import type { PlanEdge } from "../model/plan";
import type { Run } from "../model/run";
import type { Tone } from "../ui/controls";

export interface Selection {
  /** Ids of cards, perhaps with `INPUTS` among them. */
  steps: string[];
  edge: PlanEdge | null;
  /** The lap of the chosen evidence row; null for the one that its card shows. */
  lap: number | null;
}

export interface Toast {
  message: string;
  tone: Tone;
  action?: { label: string; act: () => void };
}

export interface StudioState {
  /** Rises each time that something else is opened. */
  opened: number;
  parts: Partial<Parts>;
  run: Run | null;
  /** An earlier moment of the run, shown in its place. */
  replay: Run | null;
  selection: Selection;
  /** A card to bring into view. It is a new object for each request. */
  revealed: Revealed | null;
  /** What the person has typed over the inputs' defaults. */
  inputs: Record<string, string>;
  /** The inputs' texts when the run began. */
  ranWith: Record<string, string>;
  pace: number;
  starting: boolean;
  /** Why the last run could not start. */
  refusal: string | null;
  showsShortcuts: boolean;
  isPresenting: boolean;
  /** Whether the person has opened the tab for editing by instruction. */
  isInstructing: boolean;
  dockTab: string;
  sideTab: string;
  hasSide: boolean;
  /** Without it, only the headers of the bottom panels show. */
  hasDock: boolean;
  /** How many intentions await their reply. */
  unconfirmed: number;
  offline: boolean;
  toast: Toast | null;
}

const USUAL_PACE = 0.6;

export const NOTHING: Selection = { steps: [], edge: null, lap: null };

export const useStudio = create<StudioState>(() => ({
  opened: 0,
  parts: {},
  run: null,
  replay: null,
  selection: NOTHING,
  revealed: null,
  inputs: {},
  ranWith: {},
  pace: Number(localStorage.getItem("planboard.pace") ?? USUAL_PACE),
  starting: false,
  refusal: null,
  showsShortcuts: false,
  isPresenting: false,
  isInstructing: false,
  dockTab: "evidence",
  sideTab: "",
  hasSide: true,
  hasDock: true,
  unconfirmed: 0,
  offline: false,
  toast: null,
}));

/** Nothing is drawn before the first update, which holds every part. */
export const usePart = <Name extends keyof Parts>(name: Name) => useStudio((state) => state.parts[name] as Parts[Name]);
export const part = <Name extends keyof Parts>(name: Name) => useStudio.getState().parts[name] as Parts[Name];

export const shownRun = (state: StudioState) => state.replay ?? state.run;
export const isEditable = (state: StudioState) => Boolean(state.parts.file?.name);
export const selectedStep = ({ selection }: StudioState) =>
  (selection.steps.length === 1 && selection.steps[0]) || null;

export function select(selection: Partial<Selection>) {
  useStudio.setState({ selection: { ...NOTHING, ...selection } });
}

/** Selects a step and brings its card into view. */
export function reveal(step: string, lap: number | null = null) {
  useStudio.setState({ selection: { ...NOTHING, steps: [step], lap }, revealed: { step } });
}

export const showDockTab = (dockTab: string) => useStudio.setState({ dockTab, hasDock: true });
export const showSideTab = (sideTab: string) => useStudio.setState({ sideTab, hasSide: true });

export function toast(message: string, tone: Tone = "plain", action?: Toast["action"]) {
  useStudio.setState({ toast: { message, tone, action } });
}
