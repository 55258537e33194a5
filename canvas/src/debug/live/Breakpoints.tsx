import { X } from "lucide-react";
import { Choice, LineInput, Switch } from "../../inspector/fields";
import { cardAt } from "../../model/children";
import { INPUTS } from "../../model/plan";
import { focusOn, unlessGoneOn } from "../../studio/focus";
import { selectedStep, showSideTab, usePart, useStudio } from "../../studio/store";
import { request, send } from "../../studio/transport";
import { revealPath, usePlans } from "../../studio/unfolded";
import { Button, Chip, IconButton } from "../../ui/controls";
import { toggleBreakpoint } from "./actions";
import type { Stop } from "./state";

const PLACES = ["before", "after"] as const;

/** On a card's two top corners. */
export function BreakpointDots({ step }: { step: string }) {
  return PLACES.map((at) => <Dot key={at} step={step} at={at} />);
}

function Dot({ step, at }: Omit<Stop, "condition">) {
  const condition = useStudio(
    ({ parts }) => parts.debug?.breakpoints.find((each) => each.step === step && each.at === at)?.condition,
  );
  const isSet = condition !== undefined;
  return (
    <button
      type="button"
      className="pb-dot nodrag"
      tabIndex={-1}
      data-at={at}
      aria-pressed={isSet}
      aria-label={`Breakpoint ${at} ${step}`}
      title={`${isSet ? "Pauses" : "Pause"} ${at} this step${condition ? ` if: ${condition}` : ""}. Right-click for a condition.`}
      onClick={(event) => {
        event.stopPropagation();
        toggleBreakpoint(step, at);
      }}
      onDoubleClick={(event) => event.stopPropagation()}
      onContextMenu={async (event) => {
        event.preventDefault();
        event.stopPropagation();
        showSideTab("breakpoints");
        const isAwaited = isSet || (await unlessGoneOn(toggleBreakpoint(step, at).then(() => true)));
        if (isAwaited) focusOn(() => document.getElementById(fieldId(step, at)));
      }}
    >
      {condition && "?"}
    </button>
  );
}

const fieldId = (step: string, at: string) => `pb-condition-${at}-${step}`;

export function BreakpointCount() {
  const { length } = usePart("debug").breakpoints;
  return length > 0 && <Chip aria-hidden>{length}</Chip>;
}

export function BreakpointsPanel() {
  const { breakpoints, pause_on_failure } = usePart("debug");
  const step = useStudio(selectedStep);
  const unset = PLACES.filter((at) => !breakpoints.some((each) => each.step === step && each.at === at));
  return (
    <div className="pb-stack pb-pad">
      <Switch
        label="Pause when a step fails"
        value={pause_on_failure}
        save={(wanted) => request("pause_on_failure", { wanted })}
      />
      {breakpoints.map((stop) => (
        <Entry key={fieldId(stop.step, stop.at)} {...stop} />
      ))}
      <div className="pb-row pb-wrap">
        {step &&
          step !== INPUTS &&
          unset.map((at) => (
            <Button key={at} small onClick={() => toggleBreakpoint(step, at)}>
              Pause {at} #{step}
            </Button>
          ))}
        {breakpoints.length > 1 && (
          <Button small kind="quiet" onClick={() => send("clear_breakpoints")}>
            Remove all
          </Button>
        )}
      </div>
      <AnyCall />
      <p className="pb-hint">
        Click a card's top left corner to pause before the step, or its top right corner to pause before its route is
        followed. Debug and forks stop at breakpoints, and Run ignores them. They are not part of the plan file.
      </p>
    </div>
  );
}

const TOOL = "tool:";

/** A breakpoint on a tool also holds the calls that a model has yet to ask for. */
function AnyCall() {
  const [{ breakpoints }, tools] = [usePart("debug"), usePart("tools")];
  const free = tools.filter(({ name }) => !breakpoints.some(({ step }) => step === TOOL + name));
  return (
    <Choice
      label="Pause at any call of a tool"
      value=""
      save={(name) => request("set_breakpoint", { step: TOOL + name, at: "before", condition: "" })}
    >
      <option value="">Pause at any call of a tool…</option>
      {free.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </Choice>
  );
}

function Entry({ step, at, condition }: Stop) {
  const name = cardAt(usePlans(), null, step)?.name;
  return (
    <div className="pb-field">
      <div className="pb-row">
        <i className="pb-stop-sign" />
        {at}
        {step.startsWith(TOOL) ? (
          <span className="pb-keep">
            any call of <b>{step.slice(TOOL.length)}</b>
          </span>
        ) : (
          <button type="button" className="pb-step-link" onClick={() => revealPath(step)}>
            #{step}
          </button>
        )}
        <span className="pb-clip pb-grow">{name}</span>
        <IconButton
          small
          icon={X}
          label={`Remove the breakpoint ${at} ${step}`}
          onClick={() => toggleBreakpoint(step, at)}
        />
      </div>
      <LineInput
        id={fieldId(step, at)}
        label={`Condition ${at} ${step}`}
        placeholder={`Always, or if its ${at === "before" ? "input" : "output"}: > 10, contains refund`}
        value={condition}
        save={(text) => request("set_breakpoint", { step, at, condition: text })}
      />
    </div>
  );
}
