import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { useMemo, useState } from "react";
import type { Run } from "../model/run";
import { IconButton } from "../ui/controls";
import { Slider, useBeat } from "../ui/playing";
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
  useBeat(isPlaying, BEAT_MS, () => show(at + 1, true));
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
      <Slider label="Time travel" words={moments[at]?.words} at={at} last={last} onShow={show} />
      <span className="pb-clip" data-moment>
        {moments[at]?.words}
      </span>
    </div>
  );
}
