/** The explanations, joined to the Studio. */

import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { Marks } from "../../evidence/Marks";
import { recordAt } from "../../model/children";
import { nameOf, topOf } from "../../model/paths";
import { edgeId, INPUTS } from "../../model/plan";
import { marksIn, type Run, type StepRecord, walk } from "../../model/run";
import { runLink, useOverlay } from "../../studio/overlay";
import { canStart, command } from "../../studio/running";
import { isEditable, shownRun, showSideTab, usePart, useStudio } from "../../studio/store";
import { revealPath, usePath, usePlans, useSelectedPath } from "../../studio/unfolded";
import { Button, Notice } from "../../ui/controls";
import { EdgeWhy } from "../EdgeWhy";
import type { Scene } from "../parts";
import { RunWhy } from "../RunWhy";
import { Scrubber } from "../Scrubber";
import { Timeline } from "../Timeline";
import { Why } from "../Why";
import { fixRule, fork, showMoment } from "./actions";
import { StepActions } from "./StepActions";
import { useWaitsAt, WaitForm } from "./Waits";

export function showWhy(path: string, lap: number | null) {
  revealPath(path, lap);
  showSideTab("why");
}

export function useScene(): Scene | null {
  const [plans, run, editable] = [usePlans(), useStudio(shownRun), useStudio(isEditable)];
  const isPresent = useStudio((state) => state.replay === null);
  return (
    run && {
      ...plans,
      run,
      onChoose: showWhy,
      onFix: editable && isPresent ? fixRule : undefined,
      onForce: isPresent ? (step, rule) => command({ do: "force", step, rule }) : undefined,
    }
  );
}

export function WhyPanel() {
  const scene = useScene();
  const { streams, stale } = useOverlay();
  const [step, { edge, lap }] = [useSelectedPath(), useStudio((state) => state.selection)];
  const isPresent = useStudio((state) => state.replay === null);
  const waits = useWaitsAt(step);
  const target = usePath(edge?.target ?? null);
  if (!scene) return null;
  if (edge && target) return <EdgeWhy key={edgeId(edge)} scene={scene} edge={{ ...edge, target }} />;
  if (!step || step === INPUTS) return <RunWhy scene={scene} />;
  const record = recordAt(scene.run, step, lap);
  return (
    <Why key={step} {...{ scene, step, lap }} stream={streams?.[step]}>
      {isPresent && (
        <>
          {stale.has(topOf(step)) && <StaleNotice />}
          {waits.map((wait) => (
            <WaitForm key={wait.run + wait.id} wait={wait} />
          ))}
          <StepActions key={`${scene.run.setup.id} ${record?.lap}`} path={step} record={record} />
        </>
      )}
    </Why>
  );
}

function StaleNotice() {
  const action = useStudio(canStart) && (
    <Button small icon={GitFork} title="Run only what your changes affect" onClick={() => fork()}>
      Fork now
    </Button>
  );
  return (
    <Notice tone="warn" actions={action}>
      The plan, its inputs or its pins have changed since this run began.
    </Notice>
  );
}

/** A dock panel with the slider below it. */
export function WithScrubber({ children }: { children: ReactNode }) {
  const [run, replay] = [useStudio((state) => state.run), useStudio((state) => state.replay)];
  return (
    <div className="pb-replayable">
      {children}
      {run && <Scrubber run={run} replay={replay} onReplay={showMoment} />}
    </div>
  );
}

export function TimelinePanel() {
  const [plans, run] = [usePlans(), useStudio(shownRun)];
  const [step, lap] = [useSelectedPath(), useStudio((state) => state.selection.lap)];
  return <WithScrubber>{run && <Timeline {...{ ...plans, run, step, lap }} onChoose={showWhy} />}</WithScrubber>;
}

/** Below the result: what it rests on besides the plan, and the run that it was forked from. */
export function Provenance() {
  const run = useStudio(shownRun);
  if (!run) return null;
  const marks = marksIn(run);
  const original = run.setup.fork_of;
  if (!marks.length && !original) return null;
  return (
    <div className="pb-row pb-wrap pb-provenance pb-hint">
      {marks.length > 0 && "Values in this run:"}
      <Marks marks={marks} />
      {original && (
        <a className="pb-run-link" href={runLink(original)}>
          <GitFork /> Forked from <b>{original}</b>
        </a>
      )}
    </div>
  );
}

/** Whether a loop that has a condition to end on was left because its repeats were used up. */
const ranOut = ({ rules, rule }: StepRecord) =>
  rules.slice(0, rule ?? 0).some(({ spent }) => spent) && rules.some(({ when }) => when !== null);

/** What a result that looks whole may hide. */
export function Caveats({ run }: { run: Run }) {
  const lapsed = usePart("debug").pins.filter((pin) => pin.has_lapsed);
  const spent = new Set(walk(run).flatMap(({ path, record }) => (ranOut(record) ? nameOf(path) : [])));
  const sentences = [
    ...[...spent].map((name) => `#${name} used up its repeats.`),
    ...lapsed.map(({ key }) => `The pin of #${key} was not used: its item is not in this run.`),
  ];
  if (!sentences.length) return null;
  return (
    <div className="pb-caveats">
      <Notice tone="warn">{sentences.join(" ")}</Notice>
    </div>
  );
}
