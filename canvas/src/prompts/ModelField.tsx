import { Braces } from "lucide-react";
import { useState } from "react";
import { Choice, Labelled, TextBox } from "../inspector/fields";
import type { Save } from "../inspector/model";
import { asText } from "../model/format";
import type { Json } from "../model/json";
import { usePart } from "../studio/store";
import { IconButton } from "../ui/controls";

/** The workspace's models. Whatever else the step names stays in the list, as it is written. */
export function ModelField({ value, save }: { value: Json; save: Save<Json> }) {
  const models = usePart("models");
  const [isTyping, setTyping] = useState(false);
  const written = value === null ? "" : asText(value);
  const meant = models.find(({ spellings }) => spellings.includes(written.trim().toLowerCase()));
  const isReference = /[#＃]/.test(written);
  const isUnknown = Boolean(written) && !meant && !isReference;
  const set = (text: string) => save(text.trim() || null);
  return (
    <Labelled
      label="model"
      hint={isUnknown && <span className="pb-refusal">Settings has no model of this name, so the step will fail.</span>}
      aside={
        <IconButton
          small
          icon={Braces}
          label="Type a name or a reference"
          className="pb-button pb-on-hover"
          aria-pressed={isTyping}
          onClick={() => setTyping(!isTyping)}
        />
      }
    >
      {isTyping ? (
        <TextBox label="model" placeholder="#name" value={written} save={set} />
      ) : (
        <Choice label="model" value={written} save={set}>
          <option value="">{models[0] ? `Default · ${models[0].model}` : "Default (none is set up)"}</option>
          {written && meant?.name !== written && (
            <option value={written}>
              {meant ? `${written} (${meant.name})` : isUnknown ? `${written} (unknown)` : written}
            </option>
          )}
          {models.map(({ name, model }) => (
            <option key={name} value={name}>
              {name} · {model}
            </option>
          ))}
        </Choice>
      )}
    </Labelled>
  );
}
