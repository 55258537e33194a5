import { Pencil, Pin as PinIcon, PinOff } from "lucide-react";
import { Value } from "../../evidence/Value";
import { cardAt } from "../../model/children";
import { nameOf, split } from "../../model/paths";
import { type StudioState, showSideTab, usePart, useStudio } from "../../studio/store";
import { request } from "../../studio/transport";
import { revealPath, usePath, usePlans } from "../../studio/unfolded";
import { Button, Chip, IconButton, Notice } from "../../ui/controls";
import { hasLaps, holdsAt, unpin } from "./actions";
import { type Pinning, useDebugger } from "./state";
import { OneValueForm } from "./ValueForm";

export const showsPins = ({ parts, sideTab }: StudioState) => sideTab === "pins" || Boolean(parts.debug?.pins.length);

/** With a `lap`, the pins of other laps do not count. */
export function useIsPinned(step: string, lap?: number): boolean {
  const path = usePath(step);
  return useStudio(({ parts }) => parts.debug?.pins.some((pin) => holdsAt(pin, path, lap)) ?? false);
}

export function PinBadge({ step }: { step: string }) {
  if (!useIsPinned(step)) return null;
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
  const plans = usePlans();
  const pinning = useDebugger((state) => state.pinning);
  const heading = (step: string) => (
    <>
      <button type="button" className="pb-step-link" onClick={() => revealPath(step)}>
        #{step}
      </button>
      <span className="pb-clip pb-grow">{cardAt(plans, null, step)?.name}</span>
    </>
  );
  return (
    <div className="pb-why pb-stack pb-pad">
      {pinning && (
        <div className="pb-field">
          <div className="pb-row">{heading(pinning.step)}</div>
          <PinForm key={JSON.stringify([pinning.key, pinning.shown, pinning.value])} pin={pinning} />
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
          {pin.has_lapsed && <Notice tone="warn">It was not used: its item is not in this run.</Notice>}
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

function PinForm({ pin }: { pin: Pinning }) {
  const { step, lap, shown } = pin;
  const general = nameOf(step);
  const isLooped = useStudio((state) => hasLaps(state, general)) || lap !== null;
  return (
    <OneValueForm
      label="Pinned output"
      value={pin.value}
      submit="Pin"
      onSubmit={(value) => request("pin", { step, lap, value, replaces: pin.key })}
      onClose={() => useDebugger.setState({ pinning: null })}
    >
      {shown && shown !== general && (
        <label className="pb-row">
          <span className="pb-label pb-keep">Holds</span>
          <select
            className="pb-input"
            value={step}
            onChange={({ target }) => useDebugger.setState({ pinning: { ...pin, step: target.value } })}
          >
            <option value={shown}>only in {split(shown)[0].slice(0, -1)}</option>
            <option value={general}>in every item and lap</option>
          </select>
        </label>
      )}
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
    </OneValueForm>
  );
}
