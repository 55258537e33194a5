/** Keep as plan: what a planner or an agent did, as ordinary steps. */

import { FilePlus2, Workflow } from "lucide-react";
import { callsOf, callToShow, enter } from "../../model/children";
import { nameOf, split } from "../../model/paths";
import type { StepRecord } from "../../model/run";
import { isEditable, select, showSideTab, toast, useStudio } from "../../studio/store";
import { send, undo } from "../../studio/transport";
import { usePlans, useUnfolding } from "../../studio/unfolded";
import { Button } from "../../ui/controls";

const KEEPABLE = ["planner", "agent"];

export function KeepAsPlan({ path, record }: { path: string; record: StepRecord | undefined }) {
  const [plans, run, editable] = [usePlans(), useStudio((state) => state.run), useStudio(isEditable)];
  const wanted = useUnfolding(({ unfolding }) => unfolding.get(nameOf(path))?.call);
  if (!run || !record || !KEEPABLE.includes(record.tool)) return null;
  const [prefix, id] = split(path);
  const calls = callsOf(run, enter(plans, run, prefix).run, id).filter(({ lap }) => lap === record.lap);
  const call = callToShow(calls, wanted);
  if (!call || !["done", "failed", "cancelled"].includes(record.status)) return null;
  const isInPlace = editable && !prefix;
  async function keep(is_new: boolean) {
    const notes = await send("keep_as_plan", { step: path, lap: record?.lap ?? 1, item: call?.item ?? "", is_new });
    if (!notes) return;
    select({});
    showSideTab("edit");
    const done = is_new ? `This is a new plan, made of what #${id} did.` : `The calls of #${id} are now steps.`;
    const action = is_new ? undefined : { label: "Undo", act: undo };
    toast([done, ...notes].join(" "), notes.length ? "warn" : "plain", action);
  }
  return (
    <>
      {isInPlace && (
        <Button small icon={Workflow} title="Put the calls that it made in its place" onClick={() => keep(false)}>
          Keep as plan
        </Button>
      )}
      <Button small icon={FilePlus2} title="The calls that it made, in a plan of their own" onClick={() => keep(true)}>
        Keep as a new plan
      </Button>
    </>
  );
}
