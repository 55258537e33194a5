import { useVirtualizer } from "@tanstack/react-virtual";
import { ChartGantt } from "lucide-react";
import { useMemo, useRef } from "react";
import { Marks } from "../evidence/Marks";
import { StepLabel } from "../evidence/StepLabel";
import { cardAt, type Plans, recordAt } from "../model/children";
import { duration } from "../model/format";
import { ownersOf } from "../model/paths";
import { type Run, recordKey } from "../model/run";
import { Empty } from "../ui/controls";
import { type Span, spansOf } from "./spans";
import "./time.css";

const ROW_HEIGHT = 26;
const INDENT = 18;

interface Props extends Plans {
  run: Run;
  /** A path. */
  step: string | null;
  /** Null for the lap that its card shows. */
  lap: number | null;
  onChoose: (path: string, lap: number) => void;
}

const time = (seconds: number) => duration({ started: 0, ended: seconds });

/** A bar for each step and lap that ran. It fills the height of its parent. */
export function Timeline({ view, plans, run, step, lap, onChoose }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { spans, seconds, criticalSeconds, mostAtOnce } = useMemo(() => spansOf(view, run, plans), [view, plans, run]);
  const shownLap = lap ?? (step && recordAt(run, step, null)?.lap);
  const chosen = spans.find(({ record, path }) => path === step && record.lap === shownLap);
  const rows = useVirtualizer({
    count: spans.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const share = (part: number) => `${seconds ? (100 * part) / seconds : 0}%`;
  if (!spans.length) return <Empty icon={ChartGantt} title="No step has run yet" />;
  return (
    <section className="pb-timeline" aria-label="Timeline">
      <header className="pb-row pb-hint">
        <i />
        <span title="The chain of steps that took longest. Only a faster step on it makes the run faster.">
          Critical path: {time(criticalSeconds)}
        </span>
        <span>·</span>
        <span className="pb-grow">{mostAtOnce > 1 ? `Up to ${mostAtOnce} steps at once` : "One step at a time"}</span>
        <span title="Time in which no step worked is left out: pauses, the pace, and waits for a person.">
          {time(seconds)} of work
        </span>
      </header>
      <div ref={scroller}>
        <div style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const span = spans[index] as Span;
            const { record, path, from, to, isCritical } = span;
            const card = cardAt({ view, plans }, run, path);
            return (
              <button
                key={recordKey(path, record.lap)}
                type="button"
                style={{ top: start }}
                aria-current={span === chosen}
                data-bar={path}
                data-parent={span.inside.length > 0}
                data-critical={isCritical}
                data-outcome={record.status}
                onClick={() => onChoose(path, record.lap)}
              >
                <span className="pb-row" style={{ paddingLeft: INDENT * ownersOf(path).length }}>
                  <span className="pb-clip">
                    <StepLabel run={run} path={path} lap={record.lap} /> {card?.name || card?.description || card?.tool}
                  </span>
                  <Marks marks={record.marks} />
                </span>
                <span className="pb-track">
                  <i style={{ left: share(from), width: share(to - from) }} />
                </span>
                <small>{record.status === "failed" ? "failed" : time(to - from)}</small>
              </button>
            );
          })}
        </div>
      </div>
    </section>
  );
}
