import { Plus } from "lucide-react";
import { useState } from "react";
import { useViewOf } from "../editing/frames";
import { split } from "../model/paths";
import { selectedStep, useStudio } from "../studio/store";
import { IconButton } from "../ui/controls";
import { Choice } from "./fields";
import { type Save, useAhead } from "./model";

export const END = "END";

interface Props {
  label: string;
  ids: string[];
  save: Save<string[]>;
  /** What an empty list means. Without it, the last step cannot be removed. */
  none?: string;
  /** What END means, where it may be chosen. */
  end?: string;
  except?: string;
}

/** One step or several, each chosen from the plan's. */
export function StepList({ label, none, end, except, ...props }: Props) {
  const cards = useViewOf(useStudio(selectedStep) ?? "")?.cards ?? [];
  const [ids, save] = useAhead(props.ids, props.save);
  const [adding, setAdding] = useState(false);
  const rows = adding || ids.length === 0 ? [...ids, ""] : ids;
  function choose(at: number, id: string) {
    setAdding(false);
    return save(rows.with(at, id).filter(Boolean));
  }
  return (
    <div className="pb-field pb-grow">
      {rows.map((id, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps the focus when its step is changed
        <div className="pb-test" key={at}>
          <Choice label={at ? `${label} ${at + 1}` : label} value={id} save={(chosen) => choose(at, chosen)}>
            {(none || rows.length > 1 || !id) && (
              <option value="">
                {rows.length > 1 ? (id ? "Remove" : "Choose a step…") : (none ?? "Choose a step…")}
              </option>
            )}
            {end && <option value={END}>{end}</option>}
            {id && !(end && id === END) && !cards.some((card) => card.id === id) && (
              <option value={id}>{id} (no such step)</option>
            )}
            {cards
              .filter((card) => card.id === id || (card.id !== split(except ?? "")[1] && !ids.includes(card.id)))
              .map((card) => (
                <option key={card.id} value={card.id}>
                  {card.id} · {card.name || card.description || card.tool}
                </option>
              ))}
          </Choice>
          {at === rows.length - 1 && id && id !== END && (
            <IconButton small icon={Plus} label="Add another step" onClick={() => setAdding(true)} />
          )}
        </div>
      ))}
    </div>
  );
}
