/** From a child up to the steps that own it, and from a parent down to its children. */

import { CornerLeftUp } from "lucide-react";
import { outputLine } from "../agents/turns";
import { type ChildCall, callsOf, callWords, enter, PRESSING, statusOf } from "../model/children";
import { oneLine } from "../model/format";
import { ownersOf, prefixUnder } from "../model/paths";
import { recordKey, type StepRecord } from "../model/run";
import { Status } from "../ui/icons";
import { Few, type Scene, Section, StepLink, within } from "./parts";

/** `scene` is that of the whole run. */
export function Owners({ scene, path }: { scene: Scene; path: string }) {
  let prefix = "";
  const links = ownersOf(path).map(({ id, ...call }) => {
    const [at, { run }] = [prefix, enter(scene, scene.run, prefix)];
    prefix = prefixUnder(at + id, call);
    const words = callWords(call, (run.latest.get(id)?.lap ?? 1) > 1);
    return (
      <button key={at} type="button" className="pb-step-link" onClick={() => scene.onChoose(at + id, call.lap)}>
        #{id}
        {words && <small> {words}</small>}
      </button>
    );
  });
  if (!links.length) return null;
  return (
    <nav className="pb-row pb-wrap pb-hint pb-owners" aria-label="Part of">
      <CornerLeftUp /> Part of {links}
    </nav>
  );
}

export const childCallsOf = ({ run }: Scene, record: StepRecord): ChildCall[] =>
  callsOf(run, run, record.id).filter((call) => call.record === record);

/** Those that a person looks for come first. */
export const rankOf = (status: string | undefined) => (PRESSING.some((each) => each === status) ? 0 : 1);

export function ChildSteps({ scene, call }: { scene: Scene; call: ChildCall }) {
  const inside = within(scene, call.frame.prefix.slice(scene.run.prefix.length));
  return (
    <Section title="Its steps">
      <Few of={[...call.frame.records.values()]}>
        {(record) => (
          <div key={recordKey(record.id, record.lap)} className="pb-row">
            <StepLink scene={inside} step={record.id} lap={record.lap} />
            <span className="pb-clip pb-grow">
              {record.error ? oneLine(record.error) : record.status === "done" && outputLine(record)}
            </span>
            <Status status={statusOf(scene.run, call.frame, record)} hold={record.hold} />
          </div>
        )}
      </Few>
    </Section>
  );
}
