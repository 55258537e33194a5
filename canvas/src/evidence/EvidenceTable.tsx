import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, useEffect, useMemo, useRef } from "react";
import { cost, duration, inputLine, oneLine, tokens } from "../model/format";
import type { Card, PlanView } from "../model/plan";
import { isOver, isThinking, type Run, recordKey, type StepRecord, type Stream, written } from "../model/run";
import { Chip } from "../ui/controls";
import { Status } from "../ui/icons";
import { Marks } from "./Marks";
import { Thinking } from "./Thinking";
import "./evidence.css";

const ROW_HEIGHT = 32;
const STREAM_TAIL = 200;

interface Props {
  view: PlanView;
  run: Run;
  streams?: Record<string, Stream>;
  stale?: ReadonlySet<string>;
  step: string | null;
  /** Null for the step's last lap. */
  lap: number | null;
  onChoose: (step: string, lap: number) => void;
}

/** A row for each step and lap, in the order decided. Only the rows in view are drawn. */
export function EvidenceTable({ view, run, streams, stale, step, lap, onChoose }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  // New rows are followed, unless the run was over when it was opened or the person has scrolled up.
  const isAtEnd = useRef(!isOver(run.state.status));
  const records = useMemo(() => [...run.records.values()].filter((each) => each.status !== "pending"), [run.records]);
  const cards = useMemo(() => new Map(view.cards.map((card) => [card.id, card])), [view.cards]);
  const chosen = records.findLastIndex((record) => record.id === step && (lap === null || record.lap === lap));
  const hasUsage = records.some((record) => record.usage);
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
    const record = records[chosen + (event.key === "ArrowUp" ? -1 : 1)];
    if (!record || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    onChoose(record.id, record.lap);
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
            const record = records[index] as StepRecord;
            return (
              <Row
                key={recordKey(record.id, record.lap)}
                record={record}
                card={cards.get(record.id)}
                top={start}
                stream={record.status === "running" ? streams?.[record.id] : undefined}
                hasLaps={(run.latest.get(record.id)?.lap ?? 1) > 1}
                isStale={stale?.has(record.id) ?? false}
                isChosen={index === chosen}
                onChoose={onChoose}
              />
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

interface RowProps extends Pick<Props, "onChoose"> {
  record: StepRecord;
  card: Card | undefined;
  top: number;
  stream: Stream | undefined;
  hasLaps: boolean;
  isStale: boolean;
  isChosen: boolean;
}

const Row = memo(function Row({ record, card, top, stream, hasLaps, isStale, isChosen, onChoose }: RowProps) {
  const { id, lap, status, usage } = record;
  const input = inputLine(record.args);
  const output =
    written(stream)?.slice(-STREAM_TAIL) ??
    (status === "done" || record.hold === "after"
      ? oneLine(record.output)
      : (record.error ?? (["running", "paused", "waiting"].includes(status) ? "" : record.why)));
  return (
    <tr
      data-row={id}
      data-outcome={status}
      data-outdated={isStale}
      aria-selected={isChosen}
      style={{ top }}
      onClick={() => onChoose(id, lap)}
    >
      <td title={`#${id}`}>
        <b>#{id}</b>
        {hasLaps && <small> lap {lap}</small>}
      </td>
      <td title={card?.name || card?.description}>{card?.name || card?.description}</td>
      <td>{record.tool || card?.tool}</td>
      <td>{isStale && record.ended !== null ? <Chip>out of date</Chip> : <Status status={status} />}</td>
      <td title={input}>{input}</td>
      <td title={output} data-column="output" data-streaming={written(stream) !== null}>
        <Marks marks={record.marks} />
        {isThinking(stream) ? <Thinking text={output} /> : <span>{output}</span>}
      </td>
      <td>{record.to.length > 0 && `→ ${record.to.join(", ")}`}</td>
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
});
