import { isOver } from "../model/run";
import { typedInputs } from "./overlay";
import { part, type StudioState, showDockTab, useStudio } from "./store";
import { request, send } from "./transport";

export const isUnderWay = ({ run }: StudioState) => run !== null && !isOver(run.state.status);

/** A run that only waits is left waiting when another starts. */
export const canStart = ({ run, starting, parts }: StudioState) =>
  !starting && run?.state.status !== "running" && run?.state.status !== "queued" && Boolean(parts.file?.name ?? run);

/** Runs the plan with the inputs in the form, by the intention `name`. */
export async function startRun(name = "run", options: Record<string, unknown> = {}) {
  if (!canStart(useStudio.getState())) return;
  // A field sends its edit as it loses the focus, and that must come first.
  const focused = document.activeElement;
  if (focused instanceof HTMLElement) {
    focused.blur();
    focused.focus({ preventScroll: true });
  }
  const { inputs, pace } = useStudio.getState();
  useStudio.setState({ starting: true, refusal: null });
  try {
    await request(name, { inputs, pace, ...options });
    useStudio.setState({ inputs, ranWith: typedInputs(part("graph"), inputs) });
    showDockTab("evidence");
  } catch (error) {
    useStudio.setState({ refusal: (error as Error).message });
  }
  useStudio.setState({ starting: false });
}

/** Sends the shown run a command of `Runner.send`. */
export const command = (what: { do: string; [field: string]: unknown }) => send("command", { command: what });

export function setPace(pace: number) {
  useStudio.setState({ pace });
  localStorage.setItem("planboard.pace", String(pace));
  if (isUnderWay(useStudio.getState())) command({ do: "pace", seconds: pace });
}
