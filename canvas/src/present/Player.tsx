import { ChevronLeft, ChevronRight, Pause, Play, RotateCcw } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Button, IconButton } from "../ui/controls";
import { Slider, useBeat } from "../ui/playing";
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
  useBeat(isPlaying, BEAT_MS, () => show(at + 1, true));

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
      <Slider label="Moment of the run" words={words} at={at} last={last} onShow={show} />
      <output>
        {at} / {last}
      </output>
    </div>
  );
}
