/** What the Studio's scrubber and the player share. */

import { type CSSProperties, useEffect, useEffectEvent } from "react";

/** Calls `advance` at that interval, for as long as it plays. */
export function useBeat(isPlaying: boolean, ms: number, advance: () => void) {
  const onBeat = useEffectEvent(advance);
  useEffect(() => {
    const timer = isPlaying ? setInterval(onBeat, ms) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying, ms]);
}

export function Slider(props: {
  label: string;
  words?: string;
  at: number;
  last: number;
  onShow: (at: number) => void;
}) {
  const { label, words, at, last, onShow } = props;
  return (
    <input
      type="range"
      aria-label={label}
      aria-valuetext={words}
      max={last}
      value={at}
      style={{ "--passed": `${last ? (100 * at) / last : 100}%` } as CSSProperties}
      onChange={(event) => onShow(event.target.valueAsNumber)}
    />
  );
}
