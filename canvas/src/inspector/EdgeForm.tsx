import { ArrowRight, Trash2 } from "lucide-react";
import { disconnect } from "../editing/actions";
import { useViewOf } from "../editing/frames";
import { split } from "../model/paths";
import type { PlanEdge } from "../model/plan";
import { reveal } from "../studio/store";
import { Button, IconButton } from "../ui/controls";
import { Labelled, LineInput } from "./fields";
import { LabelReading } from "./LabelReading";
import { change } from "./model";

const KINDS: Record<PlanEdge["kind"], [title: string, meaning: (source: string, target: string) => string]> = {
  route: ["Route", (source, target) => `${target} runs when ${source} takes this route.`],
  repeat: ["Repeat", (source, target) => `${source} goes back to ${target} for another lap.`],
  error: ["On error", (source, target) => `${target} runs if ${source} fails, and reads the message as #error.`],
  data: ["Data", (source, target) => `${target} reads ${source}. Deleting the edge removes the reference.`],
  depends: ["Order", (source, target) => `${target} waits for ${source} without reading it.`],
};

function kindOf({ kind, back, all_laps }: PlanEdge): (typeof KINDS)["data"] {
  if (all_laps) return ["All laps", (source, target) => `${target} reads a list of what ${source} gave in each lap.`];
  if (!back) return KINDS[kind];
  return kind === "error"
    ? ["On error", (source, target) => `If ${source} fails, ${target} starts another lap, with the message as #error.`]
    : ["Previous lap", (source, target) => `${target} reads what ${source} gave in the lap before: at first, nothing.`];
}

export function EdgeForm({ edge }: { edge: PlanEdge }) {
  const [under] = split(edge.source);
  const cards = useViewOf(edge.source)?.cards.map((card) => ({ ...card, id: under + card.id })) ?? [];
  const [title, meaning] = kindOf(edge);
  const port = cards.find(({ id }) => id === edge.source)?.ports.find(({ id }) => id === edge.rule);
  const end = (id: string) => (
    <Button small disabled={!cards.some((card) => card.id === id)} onClick={() => reveal(id)}>
      #{split(id)[1]}
    </Button>
  );
  return (
    <div className="pb-stack pb-pad">
      <div className="pb-row">
        <strong>{title}</strong>
        {end(edge.source)}
        <ArrowRight aria-label="to" />
        {end(edge.target)}
        <span className="pb-grow" />
        <IconButton icon={Trash2} label="Delete edge" onClick={() => disconnect(edge)} />
      </div>
      <p className="pb-hint">{meaning(edge.source, edge.target)}</p>
      {port && (
        <Labelled label="Taken when the output is" hint="Such as billing, amount > 10, contains refund, or otherwise.">
          <LineInput
            label="Taken when the output is"
            value={port.text}
            below={(label) => <LabelReading edge={edge} label={label} />}
            save={(label) => change({ op: "relabel", edge, label })}
          />
        </Labelled>
      )}
    </div>
  );
}
