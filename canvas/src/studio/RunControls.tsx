import { Gauge, Play, Square } from "lucide-react";
import { isHeld } from "../debug/live/state";
import { Button } from "../ui/controls";
import { keysOf } from "./keys";
import { canStart, command, isUnderWay, setPace, startRun } from "./running";
import { useStudio } from "./store";

export function Pace() {
  const pace = useStudio((state) => state.pace);
  if (useStudio(isHeld)) return null;
  return (
    <label className="pb-pace" title="The least time that a step shows as running. Recorded times are not changed.">
      <Gauge />
      Pace
      <input
        type="range"
        aria-label="Pace"
        min={0}
        max={2}
        step={0.1}
        value={pace}
        onChange={(event) => setPace(event.target.valueAsNumber)}
      />
      <span>{pace ? `${pace.toFixed(1)} s` : "off"}</span>
    </label>
  );
}

export function RunControls() {
  const [startable, stoppable] = [useStudio(canStart), useStudio(isUnderWay)];
  return (
    <>
      {stoppable && (
        <Button icon={Square} title={keysOf("Mod+.")} onClick={() => command({ do: "stop" })}>
          Stop
        </Button>
      )}
      <Button
        icon={Play}
        kind={stoppable ? "plain" : "primary"}
        data-run
        disabled={!startable}
        title={keysOf("Mod+Enter")}
        onClick={() => startRun()}
      >
        Run
      </Button>
    </>
  );
}
