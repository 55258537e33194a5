import type { ReactNode } from "react";
import { cost, duration, tokens } from "../model/format";
import type { Json } from "../model/plan";
import { innerRuns, type StepRecord } from "../model/run";
import { Chip, Notice } from "../ui/controls";
import { Status } from "../ui/icons";
import { Value } from "./Value";

interface Props {
  record: StepRecord;
  stream?: string;
  runLink?: (run: string) => string;
}

/** All that one lap of a step took and gave. */
export function StepEvidence({ record, stream, runLink }: Props) {
  const { args, usage } = record;
  const named: [string, Json][] = Array.isArray(args) ? [["items", args]] : Object.entries(args ?? {});
  const figures = [duration(record), usage && tokens(usage), usage && cost(usage)].filter(Boolean);
  return (
    <div className="pb-stack">
      <div className="pb-row">
        <Status status={record.status} />
        {record.lap > 1 && <Chip>lap {record.lap}</Chip>}
        <span className="pb-hint">{figures.join(" · ")}</span>
      </div>
      {record.why && <p className="pb-prose">{record.why}</p>}
      {record.error && <Notice tone="bad">{record.error}</Notice>}
      {(record.status === "done" || stream) && (
        <Section title="Output">
          <Value value={record.status === "done" ? record.output : (stream ?? "")} />
        </Section>
      )}
      {record.to.length > 0 && <Section title="Route">→ {record.to.join(", ")}</Section>}
      {named.map(([name, value]) => (
        <Section key={name} title={`Input: ${name}`}>
          <Value value={value} />
        </Section>
      ))}
      {runLink &&
        innerRuns(record).map((run, index, all) => (
          <a key={run} className="pb-button" href={runLink(run)}>
            Open inner run {all.length > 1 && index + 1}
          </a>
        ))}
    </div>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="pb-field">
      <h3 className="pb-label">{title}</h3>
      {children}
    </section>
  );
}
