import { Pencil, Pin as PinIcon, PinOff } from "lucide-react";
import { Value } from "../../evidence/Value";
import { reveal, type StudioState, showSideTab, usePart, useStudio } from "../../studio/store";
import { request } from "../../studio/transport";
import { Button, Chip, IconButton } from "../../ui/controls";
import { unpin } from "./actions";
import { type Pin, useDebugger } from "./state";
import { ValueForm } from "./ValueForm";

export const showsPins = ({ parts, sideTab }: StudioState) => sideTab === "pins" || Boolean(parts.debug?.pins.length);

export function PinBadge({ step }: { step: string }) {
  if (!useStudio(({ parts }) => parts.debug?.pins.some((pin) => pin.step === step))) return null;
  return (
    <button
      type="button"
      className="pb-chip pb-badge nodrag"
      data-tone="warn"
      data-pin
      title="In runs started here, this step gives its pinned output and calls no tool"
      onClick={(event) => {
        event.stopPropagation();
        showSideTab("pins");
      }}
    >
      <PinIcon />
      pin
    </button>
  );
}

export function PinsPanel() {
  const { pins } = usePart("debug");
  const { cards } = usePart("graph");
  const pinning = useDebugger((state) => state.pinning);
  const heading = (step: string) => (
    <>
      <button type="button" className="pb-step-link" onClick={() => reveal(step)}>
        #{step}
      </button>
      <span className="pb-clip pb-grow">{cards.find((card) => card.id === step)?.name}</span>
    </>
  );
  return (
    <div className="pb-why pb-stack pb-pad">
      {pinning && (
        <div className="pb-field">
          <div className="pb-row">{heading(pinning.step)}</div>
          <PinForm key={pinning.step} pin={pinning} />
        </div>
      )}
      {pins.map((pin) => (
        <div key={pin.key} className="pb-field" data-pinned={pin.key}>
          <div className="pb-row">
            {heading(pin.step)}
            {pin.lap && <Chip>lap {pin.lap}</Chip>}
            <IconButton
              small
              icon={Pencil}
              label={`Change the pin of ${pin.key}`}
              onClick={() => useDebugger.setState({ pinning: pin })}
            />
            <IconButton small icon={PinOff} label={`Unpin ${pin.key}`} onClick={() => unpin([pin.key])} />
          </div>
          <Value value={pin.value} />
        </div>
      ))}
      {pins.length > 1 && (
        <Button small onClick={() => unpin(pins.map((pin) => pin.key))}>
          Unpin all
        </Button>
      )}
      <p className="pb-hint">
        A pinned step gives this output and calls no tool. Its routes are still decided. Pins hold only for runs started
        in the Studio, and are not part of the plan file. To pin a step, select it and press P.
      </p>
    </div>
  );
}

function PinForm({ pin }: { pin: Omit<Pin, "key"> }) {
  const { step, lap } = pin;
  const isLooped = usePart("debug").looped.includes(step);
  return (
    <ValueForm
      values={[["Pinned output", pin.value]]}
      submit="Pin"
      onSubmit={(all) => request("pin", { step, lap, value: all["Pinned output"] })}
      onClose={() => useDebugger.setState({ pinning: null })}
    >
      {isLooped && (
        <label className="pb-row">
          <span className="pb-label pb-keep">Only in lap</span>
          <input
            className="pb-input"
            type="number"
            min={1}
            max={10000}
            placeholder="every lap"
            value={lap ?? ""}
            onChange={({ target }) =>
              useDebugger.setState({ pinning: { ...pin, lap: target.value ? target.valueAsNumber : null } })
            }
          />
        </label>
      )}
    </ValueForm>
  );
}
