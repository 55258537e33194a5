/** The plan as a proposal would leave it. It stands in for the canvas until the person decides. */

import { ReactFlowProvider } from "@xyflow/react";
import { useState } from "react";
import { useBoard } from "../graph/board";
import type { Extras } from "../graph/extras";
import { type Chosen, Graph } from "../graph/Graph";
import type { ProposedChange } from "../model/generated";
import { type StudioState, useStudio } from "../studio/store";
import { Chip } from "../ui/controls";
import "./proposal.css";

const NO_RUN = {};
const TONES = { added: "good", changed: "warn", removed: "bad" } as const;

/** The change that awaits a decision. */
export function openOffer({ parts }: StudioState): ProposedChange | null {
  const offer = parts.proposal?.offer;
  return offer?.hunks.length && !offer.is_stale ? offer : null;
}

export function ChangeChip({ step }: { step: string }) {
  const change = useStudio(({ parts }) => {
    const changes = parts.proposal?.offer?.changes ?? {};
    return Object.hasOwn(changes, step) ? changes[step] : undefined;
  });
  if (!change) return null;
  return (
    <span data-change={change}>
      <Chip tone={TONES[change]}>{change}</Chip>
    </span>
  );
}

const EXTRAS: Extras = { badges: [ChangeChip] };

export function ProposalGraph({ offer }: { offer: ProposedChange }) {
  const [chosen, setChosen] = useState<Chosen>({ steps: [], edge: null });
  const board = useBoard({ view: offer.graph }, NO_RUN);
  return (
    <div className="pb-proposed">
      <ReactFlowProvider>
        <Graph board={board} overlay={NO_RUN} extras={EXTRAS} chosen={chosen} onChoose={setChosen} />
      </ReactFlowProvider>
    </div>
  );
}
