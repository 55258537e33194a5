import { ChevronLeft, ChevronRight, Pause, Play, RotateCcw } from "lucide-react";
import { type CSSProperties, useEffect, useEffectEvent, useState } from "react";
import { Button, IconButton } from "../ui/controls";
import type { Paging } from "./paging";

const BEAT_MS = 2000;
const DIRECTIONS: Record<string, 1 | -1> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  PageUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  PageDown: 1,
};

interface Props {
  at: number;
  last: number;
  /** What is shown, for a screen reader. */
  words: string;
  /** At the end, going on and back turns the pages of the answer. */
  paging: Paging;
  onShow: (at: number) => void;
}

/** Goes through a run's beats by itself, by the slider, or by the keys that a presenter's remote sends. */
export function Player({ at, last, words, paging, onShow }: Props) {
  const [isPlaying, setPlaying] = useState(false);
  const show = (to: number, plays = false) => {
    setPlaying(plays && to < last);
    onShow(Math.max(0, Math.min(to, last)));
  };
  const go = (direction: 1 | -1) => paging.turn(direction) || (at + direction <= last && show(at + direction));
  const toggle = () => (isPlaying ? setPlaying(false) : show(at < last ? at + 1 : 0, true));
  const advance = useEffectEvent(() => show(at + 1, true));
  useEffect(() => {
    const timer = isPlaying ? setInterval(advance, BEAT_MS) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying]);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isIn = (selector: string) => event.target instanceof Element && event.target.closest(selector);
    if (event.altKey || event.ctrlKey || event.metaKey || isIn("dialog, textarea, input:not([type=range])")) return;
    const [direction, to] = [DIRECTIONS[event.key], { Home: 0, End: last }[event.key]];
    if (direction) go(direction);
    else if (to !== undefined) show(to);
    else if (event.key === " " && !isIn("button, a, summary")) toggle();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("keydown", (event) => onKeyDown(event), { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, []);

  return (
    <div className="pb-player pb-scrubber">
      <Button kind="primary" icon={isPlaying ? Pause : at < last ? Play : RotateCcw} title="Space" onClick={toggle}>
        {isPlaying ? "Pause" : "Play"}
      </Button>
      <IconButton icon={ChevronLeft} label="Back" disabled={at === 0} onClick={() => go(-1)} />
      <IconButton icon={ChevronRight} label="Next" disabled={at === last && !paging.hasMore} onClick={() => go(1)} />
      <input
        type="range"
        aria-label="Moment of the run"
        aria-valuetext={words}
        max={last}
        value={at}
        style={{ "--passed": `${last ? (100 * at) / last : 100}%` } as CSSProperties}
        onChange={(event) => show(event.target.valueAsNumber)}
      />
      <output>
        {at} / {last}
      </output>
    </div>
  );
}
