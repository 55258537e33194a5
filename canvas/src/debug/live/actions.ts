/** What a person can ask of the debugger, by button, menu or key. A `step` is a card's name, and a `path` one child. */

import { CircleDot, FlaskRound, Pin, RedoDot } from "lucide-react";
import { cardsUnder } from "../../editing/frames";
import { recordAt } from "../../model/children";
import type { Command, PinView, RuleFix } from "../../model/generated";
import { nameOf, ownersOf, split, standsFor } from "../../model/paths";
import { INPUTS } from "../../model/plan";
import { type Located, type Run, recordKey, type StepRecord, walk } from "../../model/run";
import { flushField } from "../../studio/focus";
import { keysOf } from "../../studio/keys";
import { canStart, command, isUnderWay, requestRun, startRun } from "../../studio/running";
import type { Shortcut } from "../../studio/shortcuts";
import { part, type StudioState, selectedStep, showDockTab, showSideTab, toast, useStudio } from "../../studio/store";
import { send } from "../../studio/transport";
import { openTo, pathNow, revealPath } from "../../studio/unfolded";
import type { MenuItem } from "../../ui/overlays";
import { type Moment, momentsOf, placeOf, runAt } from "../moments";
import { applyForm, closeForm, keepForm, pausedForms } from "./forms";
import { isHeld, pausedSteps, type Stop, type Typed, typedOf, useDebugger } from "./state";

const now = useStudio.getState;

export const leaveReplay = () => useStudio.setState({ replay: null });

async function goOn(what: Command) {
  for (const [form, record] of pausedForms(now().run)) {
    try {
      await applyForm(form, record);
      closeForm(form);
    } catch (refusal) {
      keepForm({ ...form, refusal: (refusal as Error).message });
      revealPath(form.path, form.lap);
      showSideTab("why");
      return toast("The run stays paused, as what you typed cannot be used. Mend it, or cancel.", "warn");
    }
  }
  leaveReplay();
  return send("go_on", { command: what });
}

/** Shows an earlier moment, and the item or lap that it is about. */
export function showMoment(replay: Run | null, { step }: Moment) {
  useStudio.setState({ replay });
  if (step) openTo(step);
}

/** The child that is shown if the run has yet to come to it, and else that of whichever item or lap is next. */
function pathToCome(step: string) {
  const [{ run }, path] = [now(), pathNow(step)];
  return run && (recordAt(run, path, null)?.status ?? "pending") === "pending" ? path : step;
}

export const debug = () => startRun("debug");
export const carryOn = () => goOn({ do: "continue" });
export const pause = () => command({ do: "pause" });
export const stepOver = (at?: Located) => goOn({ do: "step", step: at && recordKey(at.path, at.record.lap) });
export const runTo = (step: string) =>
  isUnderWay(now()) ? goOn({ do: "run_to", step: pathToCome(step) }) : startRun("debug", { run_to: step });

/** Without a step it takes only what has changed in the plan and its inputs. Without an output the step runs again. */
export const fork = (from: { step?: string; lap?: number; output?: Typed } = {}) => startRun("fork", from);
export const forkWith = (path: string, lap: number, output: Typed) => requestRun("fork", { step: path, lap, output });

const stopAt = (step: string, at: Stop["at"]) =>
  part("debug").breakpoints.find((each) => each.step === step && each.at === at);

export const toggleBreakpoint = (step: string, at: Stop["at"]) =>
  send("set_breakpoint", { step, at, condition: stopAt(step, at) ? null : "" });

export const unpin = (keys: string[]) => send("unpin", { keys });

/** Whether the step lies in a loop, or has had several laps in the run, as a node that a `Send` leads to. */
export const hasLaps = ({ parts, run }: StudioState, step: string) =>
  Boolean(parts.debug?.looped.includes(step)) ||
  (run !== null && walk(run).some(({ path, record }) => record.lap > 1 && nameOf(path) === step));

/** The name that stands for a child only in the item and lap of its path. */
function nameInCall(path: string): string {
  const names = nameOf(path).split("/");
  const owners = ownersOf(path).map(({ id, lap, item }, depth) => {
    const isLooped = hasLaps(now(), names.slice(0, depth + 1).join("/"));
    return `${id}${isLooped ? `@${lap}` : ""}${item && `.${item}`}`;
  });
  return [...owners, split(path)[1]].join("/");
}

/** Pins the output that is shown. Where there is none, or laps or items to choose from, it asks. */
function pinOutput(step: string) {
  const [{ run, selection }, path] = [now(), pathNow(step)];
  const record = run && recordAt(run, path, selection.lap);
  const shown = record ? nameInCall(path) : step;
  const isLooped = hasLaps(now(), step);
  if (record?.produced && shown === step && !isLooped) {
    send("pin", { step, lap: null, value: typedOf(record.output) });
    return;
  }
  const value = record?.produced ? record.output : "";
  useDebugger.setState({ pinning: { step: shown, lap: isLooped ? (record?.lap ?? null) : null, value, shown } });
  showSideTab("pins");
}

export const holdsAt = (pin: PinView, path: string, lap: number | undefined) =>
  !pin.has_lapsed && standsFor(pin.step, path) && (lap === undefined || pin.lap === null || pin.lap === lap);

/** The keys of the pins on the item and lap that are shown. */
function pinsOf(step: string) {
  const [{ run, selection }, path] = [now(), pathNow(step)];
  const lap = run ? recordAt(run, path, selection.lap)?.lap : undefined;
  return part("debug").pins.flatMap((pin) => (holdsAt(pin, path, lap) ? pin.key : []));
}
export const togglePin = (step: string) => (pinsOf(step).length ? unpin(pinsOf(step)) : pinOutput(step));

/** A person or other steps answer some, and a try has neither. The child of a `plan` step is tried in its own plan. */
export function canTry(step: string) {
  const card = ownCard(step);
  return now().run !== null && card !== undefined && !card.asks_person && !card.has_children;
}

const ownCard = (path: string) => cardsUnder(split(nameOf(path))[0]).find((card) => card.id === nameOf(path));

export function tryStep(step: string, lap = now().selection.lap) {
  const act = async () => {
    flushField();
    if ((await send("try_step", { step: step === nameOf(step) ? pathNow(step) : step, lap })) !== undefined)
      showDockTab("trial");
  };
  if (!ownCard(step)?.needs_approval) return void act();
  toast(`#${step} needs approval, and a try really calls its tool.`, "warn", { label: "Approve and try", act });
}

export async function fixRule(step: string, record: StepRecord, rule: number, { when }: RuleFix) {
  const done = await send("fix_rule", { step, rule, was: record.rules[rule]?.when ?? null, when });
  if (done === undefined) return;
  toast("The rule is changed in the plan. This run keeps the old one.", "plain", {
    label: "Fork with the fix",
    act: () => fork(),
  });
}

export function stepMenu(step: string): MenuItem[] {
  const breakpoint = (at: Stop["at"], keys: string) => ({
    label: stopAt(step, at) ? `Remove the breakpoint ${at}` : `Pause ${at} it`,
    icon: CircleDot,
    keys,
    act: () => toggleBreakpoint(step, at),
  });
  return [
    { label: "Run to here", icon: RedoDot, keys: keysOf("Mod+F10"), act: () => runTo(step) },
    breakpoint("before", "F9"),
    breakpoint("after", "Shift+F9"),
    { label: pinsOf(step).length ? "Unpin" : "Pin the output", icon: Pin, keys: "P", act: () => togglePin(step) },
    ...(canTry(step) ? [{ label: "Try alone", icon: FlaskRound, keys: "Alt+Enter", act: () => tryStep(step) }] : []),
  ];
}

function travel(by: number) {
  const { run, replay } = now();
  if (!run) return;
  const moments = momentsOf(run);
  const moment = moments[placeOf(moments, replay) + by];
  if (moment) showMoment(moment === moments.at(-1) ? null : runAt(run, moment), moment);
}

function debugOrGoOn() {
  if (isHeld(now())) carryOn();
  else if (isUnderWay(now())) pause();
  else if (canStart(now())) debug();
}

function stepChosen() {
  const paused = pausedSteps(now().run);
  const own = paused.filter(({ path }) => path === pathNow(selectedStep(now()) ?? ""));
  const chosen = own.find(({ record }) => record.lap === now().selection.lap) ?? own[0] ?? paused[0];
  if (chosen) stepOver(chosen);
}

const onStep = (act: (step: string) => unknown) => () => {
  const step = selectedStep(now());
  if (step && step !== INPUTS) act(step);
  else toast("Select a step first.");
};

export const DEBUG_SHORTCUTS: Omit<Shortcut, "group">[] = [
  { label: "Debug, pause or continue", keys: ["F8"], where: "anywhere", act: debugOrGoOn },
  { label: "Step", keys: ["F10"], where: "anywhere", act: stepChosen },
  { label: "Run to the selected step", keys: ["Mod+F10"], where: "anywhere", act: onStep(runTo) },
  { label: "Breakpoint before", keys: ["F9"], where: "studio", act: onStep((id) => toggleBreakpoint(id, "before")) },
  {
    label: "Breakpoint after",
    keys: ["Shift+F9"],
    where: "studio",
    act: onStep((id) => toggleBreakpoint(id, "after")),
  },
  { label: "Pin or unpin", keys: ["P"], edits: true, act: onStep(togglePin) },
  {
    label: "Try the selected step alone",
    keys: ["Alt+Enter"],
    where: "anywhere",
    act: onStep((id) =>
      canTry(id) ? tryStep(id) : toast("A try needs an earlier run, and a step that is no question, parent or child."),
    ),
  },
  { label: "A moment back", keys: ["["], where: "studio", act: () => travel(-1) },
  { label: "A moment on", keys: ["]"], where: "studio", act: () => travel(1) },
];
