import { Square } from "lucide-react";
import { SetupActions, showsSample } from "../cases/Cases";
import { Thinking } from "../evidence/Thinking";
import { count } from "../model/format";
import { Button, Notice } from "../ui/controls";
import { runLink } from "./overlay";
import { PlanningFailure } from "./PlanningFailure";
import { usePart, useStudio } from "./store";
import { send } from "./transport";

/** The banner of a sample run takes its place, to leave the canvas its room. */
export function SetupBanner() {
  const [missing, isSample] = [usePart("setup"), useStudio(showsSample)];
  if (!missing.length || isSample) return null;
  return (
    <Notice tone="warn" actions={<SetupActions />}>
      {missing.join("\n")}
    </Notice>
  );
}

export function StoredRunBanner() {
  const { name, original } = usePart("file");
  const setup = useStudio((state) => state.run?.setup);
  if (name || !setup) return null;
  const actions = (
    <>
      {setup.parent && <a href={runLink(setup.parent)}>Back to the outer run</a>}
      {original && <a href={`studio?${new URLSearchParams({ plan: original, run: setup.id })}`}>Edit the plan</a>}
      <Button small onClick={() => send("duplicate_plan")}>
        Save as a new plan
      </Button>
    </>
  );
  return <Notice actions={actions}>This is the plan as it was when it ran. It cannot be changed here.</Notice>;
}

export function PlanningBanner() {
  const planning = usePart("planning");
  const steps = usePart("graph").cards.length;
  if (!planning) return null;
  if (planning.status === "failed") return <PlanningFailure task={planning.task} error={planning.error} />;
  if (planning.status === "review") {
    return (
      <Notice>The planner wrote {count(steps, "step")}. Look them over, change what you like, and press Run.</Notice>
    );
  }
  const stop = (
    <Button small icon={Square} onClick={() => send("stop_planning")}>
      Stop planning
    </Button>
  );
  return (
    <Notice actions={stop}>
      <div className="pb-clip">Planning: {planning.task}</div>
      {planning.thinking && <Thinking text={planning.thinking} />}
    </Notice>
  );
}
