import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { type CSSProperties, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { Run } from "../model/run";
import { IconButton } from "../ui/controls";
import { type Moment, momentsOf, placeOf, runAt } from "./moments";
import "./time.css";

const BEAT_MS = 550;

interface Props {
  run: Run;
  /** The earlier moment that is shown; null for the run as it stands. */
  replay: Run | null;
  onReplay: (replay: Run | null, moment: Moment) => void;
}

/** Goes back and forth through a run's events. Nothing is called. */
export function Scrubber({ run, replay, onReplay }: Props) {
  const moments = useMemo(() => momentsOf(run), [run]);
  const [wantsPlay, setWantsPlay] = useState(false);
  const [at, last] = [placeOf(moments, replay), moments.length - 1];
  const isPlaying = wantsPlay && replay !== null;
  const show = (index: number, plays = false) => {
    const moment = moments[index];
    setWantsPlay(plays && index < last);
    if (moment) onReplay(index < last ? runAt(run, moment) : null, moment);
  };
  const advance = useEffectEvent(() => show(at + 1, true));
  useEffect(() => {
    const timer = isPlaying ? setInterval(advance, BEAT_MS) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying]);
  return (
    <div className="pb-scrubber" data-replaying={replay !== null}>
      <IconButton
        small
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? "Hold the replay" : "Replay"}
        onClick={() => (isPlaying ? setWantsPlay(false) : show(replay ? at + 1 : 0, true))}
      />
      <IconButton small icon={ChevronLeft} label="A moment back" disabled={at === 0} onClick={() => show(at - 1)} />
      <IconButton small icon={ChevronRight} label="A moment on" disabled={at === last} onClick={() => show(at + 1)} />
      <input
        type="range"
        aria-label="Time travel"
        aria-valuetext={moments[at]?.words}
        max={last}
        value={at}
        style={{ "--passed": `${last ? (100 * at) / last : 100}%` } as CSSProperties}
        onChange={(event) => show(event.target.valueAsNumber)}
      />
      <span className="pb-clip" data-moment>
        {moments[at]?.words}
      </span>
    </div>
  );
}
