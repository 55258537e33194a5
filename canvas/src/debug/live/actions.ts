/** What a person can ask of the debugger, by button, menu or key. */

import { CircleDot, FlaskRound, Pin, RedoDot } from "lucide-react";
import { INPUTS } from "../../model/plan";
import type { StepRecord } from "../../model/run";
import type { RuleFix } from "../../model/verdict";
import { flushField } from "../../studio/focus";
import { keysOf } from "../../studio/keys";
import { canStart, command, isUnderWay, requestRun, startRun } from "../../studio/running";
import type { Shortcut } from "../../studio/shortcuts";
import { part, selectedStep, showDockTab, showSideTab, toast, useStudio } from "../../studio/store";
import { send } from "../../studio/transport";
import type { MenuItem } from "../../ui/overlays";
import { recordOf } from "../causes";
import { momentsOf, placeOf, runAt } from "../moments";
import { isHeld, pausedSteps, type Stop, type Typed, typedOf, useDebugger } from "./state";

const now = useStudio.getState;

export const leaveReplay = () => useStudio.setState({ replay: null });

function goOn(what: { do: string; step?: string }) {
  leaveReplay();
  return send("go_on", { command: what });
}

export const debug = () => startRun("debug");
export const carryOn = () => goOn({ do: "continue" });
export const pause = () => command({ do: "pause" });
export const stepOver = (step?: string) => goOn({ do: "step", step });
export const runTo = (step: string) =>
  isUnderWay(now()) ? goOn({ do: "run_to", step }) : startRun("debug", { run_to: step });

/** Without a step it takes only what has changed in the plan and its inputs. Without an output the step runs again. */
export const fork = (from: { step?: string; lap?: number; output?: Typed } = {}) => startRun("fork", from);
export const forkWith = ({ id, lap }: StepRecord, output: Typed) => requestRun("fork", { step: id, lap, output });

export const stopAt = (step: string, at: Stop["at"]) =>
  part("debug").breakpoints.find((each) => each.step === step && each.at === at);

export const toggleBreakpoint = (step: string, at: Stop["at"]) =>
  send("set_breakpoint", { step, at, condition: stopAt(step, at) ? null : "" });

export const unpin = (keys: string[]) => send("unpin", { keys });

/** Pins the output that is shown. Where there is none, or laps to choose from, it asks. */
export function pinOutput(step: string) {
  const { run, selection } = now();
  const record = run && recordOf(run, step, selection.lap);
  if (record?.produced && !part("debug").looped.includes(step)) {
    send("pin", { step, lap: null, value: typedOf(record.output) });
    return;
  }
  useDebugger.setState({ pinning: { step, lap: null, value: record?.produced ? record.output : "" } });
  showSideTab("pins");
}

export const pinsOf = (step: string) => part("debug").pins.flatMap((pin) => (pin.step === step ? pin.key : []));
export const togglePin = (step: string) => (pinsOf(step).length ? unpin(pinsOf(step)) : pinOutput(step));

/** A person or another plan answers these, and a try has neither. */
export const canTry = (step: string) =>
  now().run !== null && part("graph").cards.some(({ id, tool }) => id === step && tool !== "ask" && tool !== "plan");

export function tryStep(step: string, lap = now().selection.lap) {
  const act = async () => {
    flushField();
    if ((await send("try_step", { step, lap })) !== undefined) showDockTab("trial");
  };
  if (!part("graph").cards.some((card) => card.id === step && card.traits.includes("approval"))) return void act();
  toast(`#${step} needs approval, and a try really calls its tool.`, "warn", { label: "Approve and try", act });
}

export async function fixRule(record: StepRecord, rule: number, { when }: RuleFix) {
  const done = await send("fix_rule", { step: record.id, rule, was: record.rules[rule]?.when, when });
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
  if (moment) useStudio.setState({ replay: moment === moments.at(-1) ? null : runAt(run, moment) });
}

function debugOrGoOn() {
  if (isHeld(now())) carryOn();
  else if (isUnderWay(now())) pause();
  else if (canStart(now())) debug();
}

function stepChosen() {
  const paused = pausedSteps(now().run);
  const chosen = paused.find((record) => record.id === selectedStep(now())) ?? paused[0];
  if (chosen) stepOver(chosen.id);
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
      canTry(id) ? tryStep(id) : toast("A try needs an earlier run, and a step that is no question or inner plan."),
    ),
  },
  { label: "A moment back", keys: ["["], where: "studio", act: () => travel(-1) },
  { label: "A moment on", keys: ["]"], where: "studio", act: () => travel(1) },
];
