import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { outputLine, toolLabel } from "../agents/turns";
import { cardAt, isLeaf, type Plans, recordAt, statusOf } from "../model/children";
import { cost, duration, inputLine, oneLine, tokens } from "../model/format";
import { isUnder, ownersOf, topOf } from "../model/paths";
import type { Card } from "../model/plan";
import {
  isOver,
  isThinking,
  type Located,
  type Run,
  recordKey,
  type StepRecord,
  type Stream,
  walk,
  written,
} from "../model/run";
import { Chip } from "../ui/controls";
import { Status } from "../ui/icons";
import { Marks } from "./Marks";
import { StepLabel } from "./StepLabel";
import { Thinking } from "./Thinking";
import { unmarkedEnd } from "./unmarked";
import "./evidence.css";

const ROW_HEIGHT = 32;
const STREAM_TAIL = 200;

interface Props extends Plans {
  run: Run;
  streams?: Record<string, Stream>;
  stale?: ReadonlySet<string>;
  /** A path. */
  step: string | null;
  /** Null for the lap that its card shows. */
  lap: number | null;
  onChoose: (path: string, lap: number) => void;
}

/** A row for each step and lap, in the order decided, with children below their parent. Only the rows in view are drawn. */
export function EvidenceTable({ view, plans, run, streams, stale, step, lap, onChoose }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  // New rows are followed, unless the run was over when it was opened or the person has scrolled up.
  const isAtEnd = useRef(!isOver(run.state.status));
  /** The paths of the parents whose children are not listed. */
  const [folded, setFolded] = useState<string[]>([]);
  const records = useMemo(() => {
    const isListed = (path: string) => path === step || !folded.some((parent) => isUnder(path, parent));
    return walk(run).filter(({ record, path }) => record.status !== "pending" && isListed(path));
  }, [run, folded, step]);
  const shownLap = lap ?? (step && recordAt(run, step, null)?.lap);
  const chosen = records.findLastIndex(({ record, path }) => path === step && (!shownLap || record.lap === shownLap));
  const hasUsage = records.some(({ record }) => record.usage);
  const toggle = (path: string) =>
    setFolded(folded.includes(path) ? folded.filter((each) => each !== path) : [...folded, path]);
  const rows = useVirtualizer({
    count: records.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 12,
  });

  useEffect(() => {
    if (chosen >= 0) rows.scrollToIndex(chosen);
  }, [rows, chosen]);
  useEffect(() => {
    if (isAtEnd.current && records.length) rows.scrollToIndex(records.length - 1);
  }, [rows, records.length]);

  const onKeyDown = (event: KeyboardEvent) => {
    const next = records[chosen + (event.key === "ArrowUp" ? -1 : 1)];
    if (!next || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    onChoose(next.path, next.record.lap);
  };

  return (
    <div
      ref={scroller}
      className="pb-evidence"
      onScroll={({ currentTarget: box }) => {
        isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 2 * ROW_HEIGHT;
      }}
    >
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table with a selected row is a grid
        role="grid"
        aria-label="Evidence"
        aria-rowcount={records.length + 1}
        tabIndex={0}
        data-usage={hasUsage}
        data-nested={run.plans.size > 0}
        style={{ height: rows.getTotalSize() }}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr>
            {["#E", "Step", "Tool", "Status", "Input", "Output", "Route", "Time", "Tokens"].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.getVirtualItems().map(({ index, start }) => {
            const { frame, record, path } = records[index] as Located;
            return (
              <Row
                key={recordKey(path, record.lap)}
                path={path}
                record={record}
                status={statusOf(run, frame, record)}
                card={cardAt({ view, plans }, run, path)}
                top={start}
                stream={record.status === "running" ? streams?.[path] : undefined}
                isStale={stale?.has(topOf(path)) ?? false}
                isChosen={index === chosen}
                onChoose={onChoose}
              >
                {!isLeaf(record) && (
                  <button
                    type="button"
                    aria-label={`List the steps of ${path}`}
                    aria-expanded={!folded.includes(path)}
                    onClick={(event) => {
                      event.stopPropagation();
                      toggle(path);
                    }}
                  >
                    <ChevronRight />
                  </button>
                )}
                <StepLabel run={run} path={path} lap={record.lap} />
              </Row>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

interface RowProps extends Pick<Props, "onChoose"> {
  record: StepRecord;
  status: StepRecord["status"];
  card: Card | undefined;
  top: number;
  stream: Stream | undefined;
  path: string;
  /** The first cell. */
  children: ReactNode;
  isStale: boolean;
  isChosen: boolean;
}

function Row({ record, status, path, card, top, stream, isStale, isChosen, onChoose, children }: RowProps) {
  const { lap, usage } = record;
  const input = inputLine(record.args);
  const output =
    (stream && unmarkedEnd(written(stream) ?? "", STREAM_TAIL)) ||
    (status === "done" || record.hold === "after"
      ? outputLine(record)
      : ((record.error && oneLine(record.error)) ??
        (["running", "paused", "waiting", "interrupted"].includes(status) ? "" : record.why)));
  return (
    <tr
      data-row={path}
      data-outcome={status}
      data-outdated={isStale}
      aria-selected={isChosen}
      style={{ top, "--depth": ownersOf(path).length } as CSSProperties}
      onClick={() => onChoose(path, lap)}
    >
      <td title={`#${path}`}>{children}</td>
      <td title={card?.name || card?.description}>{card?.name || card?.description}</td>
      <td>{toolLabel(record.tool || card?.tool || "")}</td>
      <td>{isStale && record.ended !== null ? <Chip>out of date</Chip> : <Status status={status} />}</td>
      <td title={input}>{input}</td>
      <td title={output} data-column="output" data-streaming={written(stream) !== null}>
        <Marks marks={record.marks} />
        {isThinking(stream) ? <Thinking text={output} /> : <span>{output}</span>}
      </td>
      <td>{record.to.length > 0 && !(record.added && record.error) && `→ ${record.to.join(", ")}`}</td>
      <td>{duration(record)}</td>
      <td title={usage ? `${tokens(usage)}, ${cost(usage)}` : undefined}>
        {usage &&
          (usage.input_tokens === null || usage.output_tokens === null
            ? "unknown"
            : (usage.input_tokens + usage.output_tokens).toLocaleString("en"))}
        {usage && usage.cost !== null && <small> {cost(usage)}</small>}
      </td>
    </tr>
  );
}
