import { useEffect, useState } from "react";
import type { PlanEdge } from "../model/plan";
import { request } from "../studio/transport";

const PAUSE_MS = 150;

/** How Python understands a route's label, as it is typed. */
export function LabelReading({ edge: { source, rule }, label }: { edge: PlanEdge; label: string }) {
  const [reading, setReading] = useState({ text: "\u00a0", isRefused: false });
  useEffect(() => {
    let isCurrent = true;
    const show = (text: string, isRefused = false) => isCurrent && setReading({ text, isRefused });
    const ask = () => request("read_label", { source, rule, label }).then(show, ({ message }) => show(message, true));
    const timer = setTimeout(ask, PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [source, rule, label]);
  return (
    <output className="pb-reading pb-prose" aria-label="How the label is read" data-refused={reading.isRefused}>
      {reading.text}
    </output>
  );
}
