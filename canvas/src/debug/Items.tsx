/** The items of a `for_each` step as a table, failures first. */

import { type ReactNode, useState } from "react";
import { Value } from "../evidence/Value";
import { argumentsOf, type ChildCall } from "../model/children";
import { count, inputLine, oneLine } from "../model/format";
import { entriesOf } from "../model/previews";
import type { Call, StepRecord, StepStatus } from "../model/run";
import { Status } from "../ui/icons";
import { rankOf } from "./Family";
import { Few, Section } from "./parts";

interface Item {
  item: string;
  call: Call;
  status: StepStatus;
}

interface Props {
  record: StepRecord;
  /** The calls that have children, by item. */
  owning: Map<string, ChildCall>;
  /** What else an opened row shows. */
  children: (item: string, call: Call) => ReactNode;
}

function statusOf(record: StepRecord, call: Call, children: ChildCall | undefined): StepStatus {
  if (call.done) return "done";
  if (call.wait) return "waiting";
  if (call.rejected || call.error) return "failed";
  if (children && children.status !== "done") return children.status;
  if (record.status === "running" || record.status === "interrupted" || record.status === "cancelled")
    return record.status;
  return call.attempts?.at(-1)?.error ? "failed" : "pending";
}

export function Items({ record, owning, children }: Props) {
  // A step whose output was given has made no calls.
  if (!Array.isArray(record.args) || (record.produced && !Object.keys(record.calls).length)) return null;
  const items = record.args.map((_, index): Item => {
    const [item, call] = [String(index), record.calls[index] ?? {}];
    return { item, call, status: statusOf(record, call, owning.get(item)) };
  });
  if (!items.length) return null;
  const rank = ({ status }: Item) => (status === "failed" ? -1 : rankOf(status));
  const failed = items.filter(({ status }) => status === "failed").length;
  const spared = record.produced ? items.filter(({ call }) => call.error).length : 0;
  const tally = `${items.filter(({ call }) => call.done).length} of ${items.length} done`;
  return (
    <Section title="Items" aside={<span className="pb-hint">{failed ? `${tally}, ${failed} failed` : tally}</span>}>
      {spared > 0 && (
        <p className="pb-hint pb-prose">
          The step went on without {count(spared, "item")}, which{" "}
          {Array.isArray(record.output) && entriesOf(record.output) < items.length
            ? "its output leaves out"
            : "gave null"}
          .
        </p>
      )}
      <div className="pb-items">
        <div className="pb-item pb-hint">
          {["No.", "Input", "Output", "Status"].map((title) => (
            <span key={title}>{title}</span>
          ))}
        </div>
        <Few of={items.sort((a, b) => rank(a) - rank(b))}>
          {(each) => (
            <Row key={each.item} record={record} {...each}>
              {children(each.item, each.call)}
            </Row>
          )}
        </Few>
      </div>
    </Section>
  );
}

function Row({ record, item, call, status, children }: Item & { record: StepRecord; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const args = argumentsOf({ record, item });
  const error = call.error ?? (call.rejected ? "It was rejected." : call.attempts?.at(-1)?.error);
  const [input, output] = [inputLine(args), call.done ? oneLine(call.output ?? null) : error ? oneLine(error) : ""];
  return (
    <details data-item={item} data-outcome={status} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="pb-item">
        <b>{item}</b>
        <span title={input}>{input}</span>
        <span title={output}>{output}</span>
        <Status status={status} />
      </summary>
      {isOpen && (
        <div className="pb-stack">
          {Object.entries(args).map(([name, value]) => (
            <Section key={name} title={`Input: ${name}`}>
              <Value value={value} />
            </Section>
          ))}
          {output && (
            <Section title={call.done ? "Output" : "Error"}>
              <Value value={(call.done ? call.output : error) ?? null} />
            </Section>
          )}
          {children}
        </div>
      )}
    </details>
  );
}
