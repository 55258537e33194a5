/** What the explanations are put together from. */

import { type ReactNode, useState } from "react";
import { Marks } from "../evidence/Marks";
import { Value } from "../evidence/Value";
import { editableView, enter, type Plans } from "../model/children";
import type { RuleFix } from "../model/generated";
import { nameOf } from "../model/paths";
import type { Run, StepRecord } from "../model/run";
import { Button } from "../ui/controls";
import "./why.css";

const SHOWN_AT_FIRST = 8;

/** What every explanation is given. `view` and `run` are those of the whole run, or of the frame that it is `within`. */
export interface Scene extends Plans {
  run: Run;
  /** That of the whole run, for a scene `within` it. */
  whole?: Scene;
  onChoose: (path: string, lap: number | null) => void;
  /** Without it, a near miss is only described. */
  onFix?: (step: string, record: StepRecord, rule: number, fix: RuleFix) => void;
  /** Without it, the rules of a paused step cannot be chosen. */
  onForce?: (path: string, rule: number) => void;
}

/** The scene of the children with that prefix. Their rules can be fixed only if they are part of the open file. */
export function within(scene: Scene, prefix: string): Scene {
  if (!prefix) return scene;
  const whole = scene.whole ?? scene;
  const onFix = editableView(whole, nameOf(scene.run.prefix + prefix)) && scene.onFix;
  return { ...scene, ...enter(scene, scene.run, prefix), whole, onFix };
}

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="pb-field" aria-label={title}>
      <div className="pb-row pb-wrap">
        <h3 className="pb-label">{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function StepLink({ scene, step, lap = null }: { scene: Scene; step: string; lap?: number | null }) {
  const hasLaps = lap !== null && (scene.run.latest.get(step)?.lap ?? 1) > 1;
  return (
    <button type="button" className="pb-step-link" onClick={() => scene.onChoose(scene.run.prefix + step, lap)}>
      #{step}
      {hasLaps && <small> lap {lap}</small>}
    </button>
  );
}

export function Output({ record, title = "Output" }: { record: StepRecord; title?: string }) {
  const marks = record.marks.filter((mark) => mark !== "forced" && mark !== "edited-args");
  return (
    <Section title={title} aside={<Marks marks={marks} />}>
      <Value isOutput value={record.output} reference={`#${record.id}`} />
    </Section>
  );
}

/** The first few of a list that may have thousands. */
export function Few<Item>({ of, children }: { of: Item[]; children: (item: Item, index: number) => ReactNode }) {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && (
        <Button small kind="quiet" onClick={() => setShown(shown * 4)}>
          Show more ({(of.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}
