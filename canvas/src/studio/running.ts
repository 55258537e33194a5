import { sendDraft, useWriting } from "../chat/state";
import { isUploading, uploadsDone } from "../files/upload";
import type { Command } from "../model/generated";
import { isOver } from "../model/run";
import { flushField } from "./focus";
import { typedInputs } from "./overlay";
import { part, type StudioState, useStudio } from "./store";
import { type Fields, request, send } from "./transport";

type Start = "run" | "debug" | "fork";
type Options<Of extends Start> = Omit<Fields<Of>, "inputs" | "pace">;

export const isUnderWay = ({ run }: StudioState) => run !== null && !isOver(run.state.status);

/** A run that only waits is left waiting when another starts. */
export const canStart = ({ run, starting, parts }: StudioState) =>
  !starting && run?.state.status !== "running" && run?.state.status !== "queued" && Boolean(parts.file?.name ?? run);

/** Runs the plan with the inputs in the form, by the intention `name`. It is rejected with the reason for a refusal. */
export async function requestRun<Of extends Start>(name: Of, options?: Options<Of>) {
  flushField();
  useStudio.setState({ starting: true, refusal: null });
  try {
    if (isUploading()) await uploadsDone();
    const { inputs, pace } = useStudio.getState();
    await request<Start>(name, { inputs, pace, ...options });
    useStudio.setState({ inputs, ranWith: typedInputs(part("graph"), inputs) });
    if (useStudio.getState().dockTab !== "timeline") useStudio.setState({ dockTab: "evidence" });
  } finally {
    useStudio.setState({ starting: false });
  }
}

/** As `requestRun`, but a refusal stands in the place of the result. */
export async function startRun<Of extends Start>(name?: Of, options?: Options<Of>) {
  if (!canStart(useStudio.getState())) return;
  const hasMessage = part("chat") && useWriting.getState().draft.trim();
  if (hasMessage && name !== "fork" && !options) return sendDraft(name === "debug");
  await requestRun<Start>(name ?? "run", options).catch((error: Error) =>
    useStudio.setState({ refusal: error.message }),
  );
}

/** Sends the shown run a command of `Runner.send`. */
export const command = (what: Command) => send("command", { command: what });

export function setPace(pace: number) {
  useStudio.setState({ pace });
  localStorage.setItem("planboard.pace", String(pace));
  if (isUnderWay(useStudio.getState())) command({ do: "pace", seconds: pace });
}
