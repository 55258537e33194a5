/** Why a step did what it did. It needs nothing but the plans' views and the run's records. */

import { ChevronLeft, ChevronRight, MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import { AskedBy, Seen } from "../agents/Turn";
import { asksModel, isTurn } from "../agents/turns";
import { Marks } from "../evidence/Marks";
import { Value } from "../evidence/Value";
import { recordAt, statusOf } from "../model/children";
import { cost, duration, oneLine, tokens } from "../model/format";
import { isNode } from "../model/nodes";
import { split } from "../model/paths";
import type { Json } from "../model/plan";
import { recordKey, type StepRecord, type Stream } from "../model/run";
import { Empty, IconButton, Notice } from "../ui/controls";
import { Status } from "../ui/icons";
import { type Outside, sourceAround } from "./around";
import { Calls } from "./Calls";
import { ALL, isLeftOut, type Reading, readBy, readersOf } from "./causes";
import { Owners } from "./Family";
import { StateChanges } from "./Node";
import { Few, type Scene, Section, StepLink, within } from "./parts";
import { Decision, Trace } from "./Trace";

const THINKING_TAIL = 500;
const HOLDS = {
  before: "It is paused before it runs.",
  after: "It is paused with its output, before anything follows from it.",
  failure: "It is paused at its failure, before anything follows from it.",
};

const CUT_SHORT = "It was under way when its process ended, and may have had its effect. Resume goes on with it.";

function standing(record: StepRecord) {
  if (record.hold === "before" && asksModel(record)) return "It is paused before the model is asked.";
  return record.hold ? HOLDS[record.hold] : record.status === "interrupted" ? CUT_SHORT : "";
}

interface Props {
  scene: Scene;
  /** A step's id, or a child's path. */
  step: string;
  /** Null for the lap that its card shows. */
  lap: number | null;
  /** Its reply so far. */
  stream?: Stream;
  /** Stands below the heading: what a person can do with the step. */
  children?: ReactNode;
}

export function Why({ scene: whole, step: path, lap, stream, children }: Props) {
  const [prefix, step] = split(path);
  const scene = within(whole, prefix);
  const record = recordAt(scene.run, step, lap);
  const name = scene.view.cards.find((card) => card.id === step)?.name;
  return (
    <div className="pb-why pb-stack pb-pad" data-why={path}>
      <div className="pb-field">
        <Owners scene={whole} path={path} />
        <div className="pb-row">
          <h2 className="pb-why-title pb-prose pb-grow">
            <b>#{step}</b> {name}
          </h2>
          {record && <Laps scene={scene} record={record} onChoose={(to) => scene.onChoose(path, to)} />}
          <Status status={record ? statusOf(scene.run, scene.run, record) : "pending"} hold={record?.hold} />
        </div>
        {record && <p className="pb-prose">{`${record.why} ${standing(record)}`.trim()}</p>}
        {record?.untested && (
          <Notice tone="warn">
            It paused because the breakpoint's condition could not be tested. {record.untested}
          </Notice>
        )}
      </div>
      {children}
      {!record || (record.status === "pending" && !record.why) ? (
        <Empty icon={MousePointerClick} title="The run has not come to this step" />
      ) : isLeftOut(record) ? (
        <Trace scene={scene} record={record} />
      ) : (
        <Account key={recordKey(path, record.lap)} {...{ scene, whole, record, stream }} />
      )}
    </div>
  );
}

export function Laps({
  scene,
  record,
  onChoose,
}: {
  scene: Scene;
  record: StepRecord;
  onChoose: (lap: number) => void;
}) {
  const { id, lap } = record;
  const last = scene.run.latest.get(id)?.lap ?? 1;
  if (last === 1) return null;
  return (
    <div className="pb-laps pb-hint">
      <IconButton small icon={ChevronLeft} label="Earlier lap" disabled={lap === 1} onClick={() => onChoose(lap - 1)} />
      lap {lap} of {last}
      <IconButton
        small
        icon={ChevronRight}
        label="Later lap"
        disabled={lap === last}
        onClick={() => onChoose(lap + 1)}
      />
    </div>
  );
}

/** All that one lap of a step took and gave. */
function Account(props: { scene: Scene; whole: Scene; record: StepRecord; stream?: Stream }) {
  const { scene, whole, record, stream } = props;
  const { usage } = record;
  const [calls, hasItems] = [<Calls key="calls" scene={scene} record={record} />, Array.isArray(record.args)];
  const figures = [duration(record), usage && tokens(usage), usage && cost(usage)].filter(Boolean);
  return (
    <>
      {record.status === "running" && stream?.thinking && !stream.text && (
        <Section title="Thinking so far">
          <Value value={stream.thinking.slice(-THINKING_TAIL)} />
        </Section>
      )}
      {record.status === "running" && stream?.text && (
        <Section title="Reply so far">
          <Value value={stream.text} />
        </Section>
      )}
      <AskedBy scene={scene} record={record} />
      <Decision scene={scene} record={record} />
      <StateChanges record={record} />
      {hasItems && calls}
      {isTurn(record) ? <Seen {...{ scene, whole, record }} /> : <Arguments record={record} />}
      <Flow scene={scene} record={record} />
      {!hasItems && calls}
      {figures.length > 0 && <p className="pb-hint">{figures.join(" · ")}</p>}
    </>
  );
}

export const namedArguments = (args: Json): [string, Json][] =>
  Array.isArray(args) ? [["items", args]] : Object.entries(args ?? {});

/** What the tool was given, which a person may have corrected on approval. */
export function Arguments({ record }: { record: StepRecord }) {
  const marks = record.marks.filter((mark) => mark === "edited-args");
  return namedArguments(record.args).map(([name, value], index) => (
    <Section
      key={name}
      title={`${isNode(record) ? "State before" : "Input"}: ${name}`}
      aside={index === 0 && <Marks marks={marks} />}
    >
      <Value value={value} />
    </Section>
  ));
}

function wayRead({ name, source, isPrevious }: Reading): string {
  if (!source) return isPrevious ? "empty, as no earlier lap gave it" : "input";
  if (name.endsWith(ALL)) return `in #{${name}}`;
  return [source.id !== name && `as #${name}`, isPrevious && "previous lap"].filter(Boolean).join(", ");
}

function FromOutside({ name, value, scene, record, item }: Outside & { name: string; value: string | undefined }) {
  return (
    <div className="pb-row">
      <StepLink scene={scene} step={record.id} lap={record.lap} />
      <span className="pb-hint pb-keep">{item ? `item ${item}` : record.id === name ? "outside" : `as #${name}`}</span>
      <Marks marks={item ? [] : record.marks} />
      <span className="pb-clip">{oneLine(value ?? record.error ?? record.output)}</span>
    </div>
  );
}

function Flow({ scene, record }: { scene: Scene; record: StepRecord }) {
  const { view, run } = scene;
  const [readings, readers] = [readBy(view, run, record), readersOf(run, record)];
  return (
    <>
      {readings.length > 0 && (
        <Section title="Evidence came from">
          <Few of={readings}>
            {({ name, source, isPrevious }) => {
              const outside = source || isPrevious ? undefined : sourceAround(scene, name);
              return outside ? (
                <FromOutside key={name} name={name} value={run.setup.inputs[name]} {...outside} />
              ) : (
                <div key={`${name} ${source?.lap}`} className="pb-row">
                  {source ? <StepLink scene={scene} step={source.id} lap={source.lap} /> : <b>#{name}</b>}
                  <span className="pb-hint pb-keep">{wayRead({ name, source, isPrevious })}</span>
                  <Marks marks={source?.marks ?? []} />
                  <span className="pb-clip">
                    {source
                      ? oneLine(source.error ?? source.output)
                      : !isPrevious && oneLine(run.setup.inputs[name] ?? null)}
                  </span>
                </div>
              );
            }}
          </Few>
        </Section>
      )}
      {readers.length > 0 && (
        <Section title="Evidence went to">
          <div className="pb-row pb-wrap">
            <Few of={readers}>
              {({ id, lap }) => <StepLink key={recordKey(id, lap)} scene={scene} step={id} lap={lap} />}
            </Few>
          </div>
        </Section>
      )}
    </>
  );
}
