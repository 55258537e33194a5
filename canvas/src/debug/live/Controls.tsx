/** The toolbar's controls. Each shows only where it applies. */

import { Bug, ChevronDown, GitFork, History, Pause, Pin, Play, Redo, RotateCw, StepForward } from "lucide-react";
import { useState } from "react";
import { cardAt } from "../../model/children";
import { count, inputLine } from "../../model/format";
import type { Located, StepRecord } from "../../model/run";
import { isAtBudget, RaiseBudget } from "../../studio/Budget";
import { keysOf } from "../../studio/keys";
import { useOverlay } from "../../studio/overlay";
import { canStart, command, isUnderWay } from "../../studio/running";
import { showSideTab, usePart, useStudio } from "../../studio/store";
import { usePlans } from "../../studio/unfolded";
import { Button } from "../../ui/controls";
import { below, Menu, type Point } from "../../ui/overlays";
import { carryOn, debug, fork, leaveReplay, pause, stepOver } from "./actions";
import { useAttention } from "./attention";
import { canResume, isHeld, pausedSteps } from "./state";
import "./live.css";

/** F10 steps any other, once it is selected. */
const MOST_OFFERED = 20;
const PREVIEW = 40;

export function DebugControls() {
  const [held, underWay] = [useStudio(isHeld), useStudio(isUnderWay)];
  const isReplaying = useStudio((state) => state.replay !== null);
  useAttention();
  if (isReplaying) {
    return (
      <Button
        icon={History}
        data-tone="accent"
        data-toned
        title="The canvas shows an earlier moment"
        onClick={leaveReplay}
      >
        Leave the replay
      </Button>
    );
  }
  if (held) {
    return (
      <>
        <Button icon={StepForward} kind="primary" title="Go on to the next breakpoint (F8)" onClick={carryOn}>
          Continue
        </Button>
        <StepButton />
      </>
    );
  }
  if (!underWay) return <Beginnings />;
  return (
    <Button icon={Pause} title="Start no further step (F8)" onClick={pause}>
      Pause
    </Button>
  );
}

function Beginnings() {
  const [startable, resumable] = [useStudio(canStart), useStudio((state) => canResume(state) && !isAtBudget(state))];
  const { isOutdated } = useOverlay();
  const hasBreakpoints = usePart("debug").breakpoints.length > 0;
  return (
    <>
      <RaiseBudget />
      {resumable && (
        <Button
          icon={RotateCw}
          title="Go on with this run's own copy of the plan. No step that is done runs again."
          onClick={() => command({ do: "resume" })}
        >
          Resume
        </Button>
      )}
      {isOutdated && (
        <Button icon={GitFork} disabled={!startable} title="Run only what your changes affect" onClick={() => fork()}>
          Fork
        </Button>
      )}
      <Button
        icon={Bug}
        disabled={!startable}
        title={hasBreakpoints ? "Run, and pause at breakpoints (F8)" : "Start paused, to go step by step (F8)"}
        onClick={debug}
      >
        Debug
      </Button>
    </>
  );
}

const lapWords = ({ lap, args }: StepRecord) => `lap ${lap} · ${inputLine(args).slice(0, PREVIEW)}`;

function StepButton() {
  const run = useStudio((state) => state.run);
  const paused = pausedSteps(run);
  const plans = usePlans();
  const [menuAt, setMenuAt] = useState<Point | null>(null);
  const hasChoice = paused.length > 1;
  const hasTwin = (one: Located) => paused.some((other) => other !== one && other.path === one.path);
  const items = paused.slice(0, MOST_OFFERED).map((each) => ({
    label: [`#${each.path}`, cardAt(plans, run, each.path)?.name, hasTwin(each) && lapWords(each.record)]
      .filter(Boolean)
      .join(" "),
    icon: Play,
    act: () => stepOver(each),
  }));
  return (
    <>
      <Button
        icon={Redo}
        disabled={!paused.length}
        aria-haspopup={hasChoice}
        title={`Let one paused step go on (${keysOf("F10")})`}
        onClick={(event) => (hasChoice ? setMenuAt(below(event.currentTarget)) : stepOver(paused[0]))}
      >
        Step
        {hasChoice && <ChevronDown />}
      </Button>
      {menuAt && hasChoice && <Menu at={menuAt} items={items} onClose={() => setMenuAt(null)} />}
    </>
  );
}

export function PinCount() {
  const { pins } = usePart("debug");
  if (!pins.length) return null;
  return (
    <Button
      icon={Pin}
      data-tone="warn"
      data-toned
      title="In runs started here, pinned steps give their pinned output and call no tool"
      onClick={() => showSideTab("pins")}
    >
      {count(pins.length, "pin")}
    </Button>
  );
}
