/** A run for an audience. Present and the offline report both show it, so it takes nothing but props. */

import { ReactFlowProvider } from "@xyflow/react";
import { ArrowDown, ArrowLeft } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { messagesIn, Transcript } from "../chat/Transcript";
import { EdgeWhy } from "../debug/EdgeWhy";
import { runAt } from "../debug/moments";
import type { Scene } from "../debug/parts";
import { Why } from "../debug/Why";
import { Marks } from "../evidence/Marks";
import { useWhole } from "../evidence/Whole";
import { useBoard } from "../graph/board";
import { type Chosen, Graph } from "../graph/Graph";
import { FOLDED, pathOf, unfoldTo } from "../graph/unfolding";
import type { Plans } from "../model/children";
import { count } from "../model/format";
import type { Origin as Source } from "../model/generated";
import { nameOf, split } from "../model/paths";
import { edgeId, INPUTS } from "../model/plan";
import { marksIn, type Run, type Stream, written } from "../model/run";
import { Button } from "../ui/controls";
import { activeIn, beatsOf } from "./beats";
import { Camera } from "./Camera";
import { captionOf } from "./captions";
import { Findings } from "./Findings";
import { Player } from "./Player";
import { usePaging } from "./paging";
import { Question } from "./Question";
import "../debug/time.css";
import "./stage.css";

const NOTHING: Chosen & { lap: number | null } = { steps: [], edge: null, lap: null };
/** In pixels on the screen. */
const LEAST_TITLE = { desk: undefined, room: 14 };

interface Props extends Plans {
  title: string;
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
  /** Stands in the place of the evidence. */
  panel?: ReactNode;
}

/** Space is for the player. After a click on Run, it must not run the plan again. */
function takeNoFocus(event: MouseEvent) {
  if (!(event.target as Element).closest("dialog")) event.preventDefault();
}

export function Stage(props: Props) {
  const { title, view, plans, planned, inputs, run, sources, streams, seenFrom, actions, children, panel } = props;
  /** The earlier beat that is shown, and of which run. With none, the stage follows the run. */
  const [earlier, setEarlier] = useState<{ run: string; at: number } | null>(null);
  const [chosen, setChosen] = useState(NOTHING);
  /** What the person has opened or folded. Other parents are open while the beat is about a child of theirs. */
  const [byHand, setByHand] = useState(FOLDED);
  const beats = useMemo(() => (run ? beatsOf(run) : []), [run]);
  const { value: history } = useWhole(view.chat && !panel ? (inputs.history ?? "") : "", true);
  const messages = useMemo(() => messagesIn(history), [history]);
  const last = beats.length - 1;
  const at = earlier && earlier.run === run?.setup.id ? earlier.at : last;
  const beat = beats[at];
  const shown = useMemo(() => (run && beat && at < last ? runAt(run, beat) : run), [run, beat, at, last]);
  const live = shown === run ? streams : undefined;
  const overlay = useMemo(() => ({ run: shown, inputs, streams: live }), [shown, inputs, live]);
  const active = shown && beat ? activeIn(shown, beat, shown === run) : [];
  const caption = captionOf(props, shown, active);
  const told = active.map(({ path }) => path).join(" ");
  const unfolding = useMemo(
    () => new Map([...told.split(" ").reduceRight(unfoldTo, FOLDED), ...byHand]),
    [told, byHand],
  );
  const board = useBoard(props, overlay, unfolding);
  // A child of an item that is not shown has no card.
  const drawn = active.filter(({ path }) => pathOf(shown, unfolding, nameOf(path)) === path);
  const card = chosen.steps.findLast((each) => each !== INPUTS);
  const step = card && pathOf(shown, unfolding, card);
  const edge = chosen.edge && { ...chosen.edge, target: pathOf(shown, unfolding, chosen.edge.target) };
  const scene: Scene | null = shown && {
    view,
    plans,
    planned,
    run: shown,
    onChoose(path, lap) {
      setByHand(unfoldTo(byHand, path));
      setChosen({ steps: [nameOf(path)], edge: null, lap });
    },
  };
  const aside = useRef<HTMLElement>(null);
  const isInspecting = Boolean(scene && (step || chosen.edge));
  const isAnswered = shown?.state.status === "done";
  const paging = usePaging(aside, isAnswered && !isInspecting && !panel);
  const show = (to: number) => {
    setChosen(NOTHING);
    setByHand(FOLDED);
    setEarlier(run && to < last ? { run: run.setup.id, at: to } : null);
  };
  useEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && setChosen(NOTHING);
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div className="pb pb-stage" data-run-status={shown?.state.status} data-chat={Boolean(panel)}>
      <header>
        <Question {...{ title, view, inputs, run }}>{run && <Marks marks={marksIn(run)} />}</Question>
        <div className="pb-row" onMouseDownCapture={takeNoFocus}>
          {actions}
        </div>
      </header>
      <ReactFlowProvider>
        <Graph
          {...{ board, overlay, chosen }}
          hasCamera
          leastTitle={LEAST_TITLE[seenFrom]}
          onUnfold={setByHand}
          onChoose={(to) => setChosen({ ...to, lap: null })}
        >
          <Camera
            boxes={board.boxes}
            seenFrom={seenFrom}
            chosen={card}
            active={drawn.map(({ path }) => nameOf(path))}
            next={drawn.flatMap(({ record, path }) => record.to.map((id) => nameOf(split(path)[0] + id)))}
          />
        </Graph>
      </ReactFlowProvider>
      <section className="pb-caption" aria-label="Caption" aria-live="polite">
        <div className="pb-row">
          <h2 className="pb-clip">{caption.title}</h2>
          <Marks marks={[...new Set(active.flatMap(({ record }) => record.marks))]} />
        </div>
        <p>{caption.sentence}</p>
      </section>
      {run && <Player key={run.setup.id} at={at} last={last} words={caption.title} paging={paging} onShow={show} />}
      <aside ref={aside} data-inspecting={isInspecting}>
        {children}
        {!panel && messages.length > 0 && (
          <details className="pb-earlier">
            <summary>{count(messages.length, "earlier message")}</summary>
            <Transcript messages={messages} />
          </details>
        )}
        {scene && isInspecting ? (
          <div className="pb-inspecting">
            <Button kind="quiet" icon={ArrowLeft} onClick={() => setChosen(NOTHING)}>
              {panel ? "Back to the chat" : "All evidence"}
            </Button>
            {step && <Why key={step} scene={scene} step={step} lap={chosen.lap} stream={live?.[step]} />}
            {edge && <EdgeWhy key={edgeId(edge)} scene={scene} edge={edge} />}
          </div>
        ) : (
          panel ||
          (scene && (
            <Findings scene={scene} sources={sources} stream={active.map(({ path }) => live?.[path]).find(written)} />
          ))
        )}
        {paging.hasMore && (
          <div className="pb-more" onMouseDownCapture={takeNoFocus}>
            <Button icon={ArrowDown} onClick={() => paging.turn(1)}>
              More
            </Button>
          </div>
        )}
      </aside>
    </div>
  );
}
