import { useMemo } from "react";
import type { Overlay } from "../graph/elements";
import type { PlanView } from "../model/plan";
import { type StudioState, shownRun, usePart, useStudio } from "./store";

export const runLink = (run: string) => `studio?run=${encodeURIComponent(run)}`;
export const planLink = (plan: string) => `studio?plan=${encodeURIComponent(plan)}`;

/** The text of each input as it stands in the form. */
export function typedInputs(view: PlanView, typed: Record<string, string>): Record<string, string> {
  const texts = view.inputs.map(({ name, text }) => [name, Object.hasOwn(typed, name) ? typed[name] : text]);
  return Object.fromEntries(texts.filter(([, text]) => text !== null));
}

const NONE: string[] = [];

export const editedSteps = ({ parts }: StudioState) => parts.changes?.steps ?? NONE;

/** The run to show, and which of its evidence the plan and the inputs have left behind. */
export function useOverlay(): Overlay & { stale: ReadonlySet<string>; isOutdated: boolean } {
  const run = useStudio(shownRun);
  const typed = useStudio((state) => state.inputs);
  const ranWith = useStudio((state) => state.ranWith);
  const [view, streams, edited] = [usePart("graph"), usePart("streams"), useStudio(editedSteps)];
  const { any: isChanged, by_input } = usePart("changes");
  const hasRun = run !== null;
  const isReplay = useStudio((state) => state.replay !== null);
  const staleness = useMemo(() => {
    const inputs = typedInputs(view, typed);
    const retyped = view.inputs.map(({ name }) => name).filter((name) => hasRun && inputs[name] !== ranWith[name]);
    const stale = new Set([...retyped, ...edited, ...retyped.flatMap((name) => by_input[name] ?? [])]);
    return { inputs, stale, isOutdated: isChanged || retyped.length > 0 };
  }, [view, typed, ranWith, edited, by_input, isChanged, hasRun]);
  return useMemo(
    () => ({ run, streams: isReplay ? undefined : streams, ...staleness }),
    [run, isReplay, streams, staleness],
  );
}
