/** A planner's round that waits for a person, and the Studio while that round is open for editing. */

import { ArrowLeft, Check, SquarePen } from "lucide-react";
import { Value } from "../evidence/Value";
import type { WaitView } from "../model/generated";
import { Button, Field, Notice } from "../ui/controls";
import { flushField } from "./focus";
import { type StudioState, usePart } from "./store";
import { send } from "./transport";

export const isReviewing = ({ parts }: StudioState) => Boolean(parts.round);

function leave(approve: boolean | null) {
  flushField();
  send("leave_round", { approve });
}

export function EditRound({ wait }: { wait: WaitView }) {
  return (
    <Button small icon={SquarePen} onClick={() => send("review_round", { wait: wait.id })}>
      Edit on the canvas
    </Button>
  );
}

export function RoundBanner() {
  const round = usePart("round");
  if (!round) return null;
  return (
    <Notice>
      These steps have not run. Change, add or delete any, with the planner's own tools.
      {round.approvals.length > 0 && ` Each call of ${round.approvals.join(" or ")} still waits for approval.`}
    </Notice>
  );
}

export function RoundTitle() {
  const round = usePart("round");
  return (
    <>
      <Button
        kind="quiet"
        icon={ArrowLeft}
        title="The round goes on waiting, with your edits"
        onClick={() => leave(null)}
      >
        Back to the run
      </Button>
      <b className="pb-clip">
        Round {round?.number} of #{round?.planner}
      </b>
    </>
  );
}

export function RoundVerdict() {
  return (
    <>
      <Button kind="danger" onClick={() => leave(false)}>
        Reject
      </Button>
      <Button kind="primary" icon={Check} onClick={() => leave(true)}>
        Run this round
      </Button>
    </>
  );
}

/** It stands in the place of the inputs. */
export function RoundEvidence() {
  return (
    <section className="pb-panel" aria-label="Evidence so far">
      <header>
        <h2>Evidence so far</h2>
      </header>
      <div className="pb-panel-body pb-stack pb-pad">
        {usePart("graph").inputs.map(({ name, text }) => (
          <Field key={name} label={`#${name}`}>
            <Value value={text} />
          </Field>
        ))}
      </div>
    </section>
  );
}
