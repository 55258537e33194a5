/** A run for an audience. Present and the offline report both show it, so it takes nothing but props. */

import { ReactFlowProvider } from "@xyflow/react";
import { ArrowLeft } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useMemo, useState } from "react";
import { EdgeWhy } from "../debug/EdgeWhy";
import { runAt } from "../debug/moments";
import type { Scene } from "../debug/parts";
import { Why } from "../debug/Why";
import { Marks } from "../evidence/Marks";
import { type Chosen, Graph } from "../graph/Graph";
import { arrange } from "../graph/layout";
import { edgeId, INPUTS, type PlanView } from "../model/plan";
import { marksIn, type Run, type Stream, written } from "../model/run";
import { Button } from "../ui/controls";
import { activeIn, beatsOf } from "./beats";
import { Camera } from "./Camera";
import { captionOf } from "./captions";
import { Findings, type Source } from "./Findings";
import { Player } from "./Player";
import "../debug/time.css";
import "./stage.css";

const NOTHING: Chosen & { lap: number | null } = { steps: [], edge: null, lap: null };
const QUESTION_LENGTH = 400;

interface Props {
  title: string;
  view: PlanView;
  inputs: Record<string, string>;
  /** As it stands, which may be under way. */
  run: Run | null;
  sources: Source[];
  streams?: Record<string, Stream>;
  seenFrom: "desk" | "room";
  /** In the top corner. */
  actions: ReactNode;
  /** Above the evidence: notices, and what waits for a person. */
  children?: ReactNode;
}

/** Space is for the player. After a click on Run, it must not run the plan again. */
function takeNoFocus(event: MouseEvent) {
  if (!(event.target as Element).closest("dialog")) event.preventDefault();
}

export function Stage({ title, view, inputs, run, sources, streams, seenFrom, actions, children }: Props) {
  /** The earlier beat that is shown, and of which run. With none, the stage follows the run. */
  const [earlier, setEarlier] = useState<{ run: string; at: number } | null>(null);
  const [chosen, setChosen] = useState(NOTHING);
  const boxes = useMemo(() => arrange(view), [view]);
  const beats = useMemo(() => (run ? beatsOf(run) : []), [run]);
  const last = beats.length - 1;
  const at = earlier && earlier.run === run?.setup.id ? earlier.at : last;
  const beat = beats[at];
  const shown = useMemo(() => (run && beat && at < last ? runAt(run, beat) : run), [run, beat, at, last]);
  const live = shown === run ? streams : undefined;
  const overlay = useMemo(() => ({ run: shown, inputs, streams: live }), [shown, inputs, live]);
  const active = shown && beat ? activeIn(shown, beat, shown === run) : [];
  const caption = captionOf(view, shown, active);
  const step = chosen.steps.findLast((each) => each !== INPUTS);
  const scene: Scene | null = shown && {
    view,
    run: shown,
    onChoose: (to, lap) => setChosen({ steps: [to], edge: null, lap }),
  };
  const show = (to: number) => {
    setChosen(NOTHING);
    setEarlier(run && to < last ? { run: run.setup.id, at: to } : null);
  };
  useEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && setChosen(NOTHING);
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div className="pb pb-stage" data-run-status={shown?.state.status}>
      <header>
        <Question title={title} inputs={inputs}>
          {run && <Marks marks={marksIn(run)} />}
        </Question>
        <div className="pb-row" onMouseDownCapture={takeNoFocus}>
          {actions}
        </div>
      </header>
      <ReactFlowProvider>
        <Graph {...{ view, boxes, overlay, chosen }} hasCamera onChoose={(to) => setChosen({ ...to, lap: null })}>
          <Camera
            {...{ boxes, seenFrom }}
            chosen={step}
            active={active.map((record) => record.id)}
            next={active.flatMap((record) => record.to)}
          />
        </Graph>
      </ReactFlowProvider>
      <section className="pb-caption" aria-label="Caption" aria-live="polite">
        <div className="pb-row">
          <h2 className="pb-clip">{caption.title}</h2>
          <Marks marks={[...new Set(active.flatMap((record) => record.marks))]} />
        </div>
        <p>{caption.sentence}</p>
      </section>
      {run && <Player key={run.setup.id} at={at} last={last} words={caption.title} onShow={show} />}
      <aside data-inspecting={Boolean(scene && (step || chosen.edge))}>
        {children}
        {scene && (step || chosen.edge) ? (
          <div className="pb-inspecting">
            <Button kind="quiet" icon={ArrowLeft} onClick={() => setChosen(NOTHING)}>
              All evidence
            </Button>
            {step && <Why key={step} scene={scene} step={step} lap={chosen.lap} stream={live?.[step]} />}
            {chosen.edge && <EdgeWhy key={edgeId(chosen.edge)} scene={scene} edge={chosen.edge} />}
          </div>
        ) : (
          scene && (
            <Findings scene={scene} sources={sources} stream={active.map(({ id }) => live?.[id]).find(written)} />
          )
        )}
      </aside>
    </div>
  );
}

/** A sentence among the inputs is the question. Other inputs make no sense without the plan's name and their own. */
function Question({ title, inputs, children }: Pick<Props, "title" | "inputs" | "children">) {
  const given = Object.entries(inputs);
  const asked = given.find(
    ([name, text]) => /^(task|question)$/.test(name) || /\S+\s+\S+\s+\S+\s+\S|[?？。]/.test(text),
  );
  const question = asked?.[1] || title;
  return (
    <div className="pb-question pb-grow">
      <div className="pb-row pb-wrap">
        {question !== title && <span className="pb-clip">{title}</span>}
        {children}
      </div>
      <h1 title={question.slice(0, 10 * QUESTION_LENGTH)}>{question.slice(0, QUESTION_LENGTH)}</h1>
      <dl className="pb-row pb-wrap">
        {given
          .filter(([name]) => name !== asked?.[0])
          .map(([name, text]) => (
            <div key={name} className="pb-clip">
              <dt>{name}</dt> <dd>{text.slice(0, QUESTION_LENGTH)}</dd>
            </div>
          ))}
      </dl>
    </div>
  );
}
