import { ChevronLeft, ChevronRight, Pause, Play, RotateCcw } from "lucide-react";
import { type CSSProperties, useEffect, useEffectEvent, useState } from "react";
import { Button, IconButton } from "../ui/controls";

const BEAT_MS = 2000;

interface Props {
  at: number;
  last: number;
  /** What is shown, for a screen reader. */
  words: string;
  onShow: (at: number) => void;
}

/** Goes through a run's beats by itself, by the slider, or by the keys that a presenter's remote sends. */
export function Player({ at, last, words, onShow }: Props) {
  const [isPlaying, setPlaying] = useState(false);
  const show = (to: number, plays = false) => {
    setPlaying(plays && to < last);
    onShow(Math.max(0, Math.min(to, last)));
  };
  const toggle = () => (isPlaying ? setPlaying(false) : show(at < last ? at + 1 : 0, true));
  const advance = useEffectEvent(() => show(at + 1, true));
  useEffect(() => {
    const timer = isPlaying ? setInterval(advance, BEAT_MS) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying]);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isIn = (selector: string) => event.target instanceof Element && event.target.closest(selector);
    if (event.altKey || event.ctrlKey || event.metaKey || isIn("dialog, textarea, input:not([type=range])")) return;
    const [back, on] = [at - 1, at + 1];
    const to = { ArrowLeft: back, PageUp: back, ArrowRight: on, PageDown: on, Home: 0, End: last }[event.key];
    if (to !== undefined) show(to);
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
      <IconButton icon={ChevronLeft} label="Back" disabled={at === 0} onClick={() => show(at - 1)} />
      <IconButton icon={ChevronRight} label="Next" disabled={at === last} onClick={() => show(at + 1)} />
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
