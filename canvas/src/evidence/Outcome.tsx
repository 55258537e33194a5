import { leavesThatAre } from "../model/children";
import { cost, duration, tokens } from "../model/format";
import { type Run, type RunStatus, type StepStatus, totalUsage } from "../model/run";
import { Notice } from "../ui/controls";
import { Result } from "./Value";
import { Prose } from "./Whole";

const NAMED = 8;
const SENTENCES: Partial<Record<RunStatus, string>> = {
  queued: "The run is about to start.",
  cancelled: "The run was stopped, so it has no result.",
  interrupted: "The process that drove this run ended before the run did.",
};
const UNDER_WAY: Partial<Record<RunStatus, [StepStatus, string]>> = {
  running: ["running", "Running"],
  waiting: ["waiting", "Waiting for a person at"],
  paused: ["paused", "Paused at"],
};

/** A run's result, or why it has none. */
export function Outcome({ run }: { run: Run }) {
  const { status, error } = run.state;
  if (status === "done") return <Result run={run} />;
  if (status === "failed")
    return (
      <Notice tone="bad">
        <Prose text={error ?? ""} />
      </Notice>
    );
  if (status === "cancelled" && error) return <Notice tone="warn">{error}</Notice>;
  const [wanted, words] = UNDER_WAY[status] ?? [];
  const laps = new Map<string, number>();
  for (const { path } of leavesThatAre(run, wanted)) laps.set(path, (laps.get(path) ?? 0) + 1);
  const paths = [...laps].map(([path, n]) => (n > 1 ? `#${path} (${n} laps)` : `#${path}`));
  const steps = paths.length > NAMED ? [...paths.slice(0, NAMED), `and ${paths.length - NAMED} more`] : paths;
  return <p className="pb-hint">{SENTENCES[status] ?? (steps.length ? `${words} ${steps.join(", ")}` : "")}</p>;
}

/** A run's time, tokens and cost, the planner's included. */
export function figuresOf(run: Run): string {
  const usage = totalUsage(run);
  return [duration(run.state), usage && tokens(usage), usage && cost(usage)].filter(Boolean).join(" · ");
}
