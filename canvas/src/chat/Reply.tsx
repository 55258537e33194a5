/** What a turn's run gave, or how it stands. A click lays that run over the canvas. */

import { ChevronRight, LoaderCircle, RotateCcw, StepForward, TriangleAlert, Workflow } from "lucide-react";
import { type MouseEvent, useRef } from "react";
import { WaitForm } from "../debug/live/Waits";
import { Markdown } from "../evidence/Markdown";
import { Marks } from "../evidence/Marks";
import { Thinking } from "../evidence/Thinking";
import { Value } from "../evidence/Value";
import { Prose } from "../evidence/Whole";
import { cardAt, leavesThatAre } from "../model/children";
import type { Origin, TurnView } from "../model/generated";
import { topOf } from "../model/paths";
import { isOver, isThinking, type Run } from "../model/run";
import { Sources } from "../sources/Sources";
import { command } from "../studio/running";
import { usePart, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { usePlans } from "../studio/unfolded";
import { Button, IconButton, Notice } from "../ui/controls";
import { sendInstead } from "./state";

const THINKING_TAIL = 200;
const NO_REPLY = { cancelled: "The reply was stopped.", interrupted: "Planboard was closed before it had replied." };

/** `before` is the last earlier turn that had sources. */
export function Reply({ turn, before }: { turn: TurnView; before?: TurnView }) {
  const isShown = useStudio(({ run }) => run?.setup.id === turn.run);
  const starting = useStudio((state) => state.starting);
  const show = () => isShown || send("show_turn", { run: turn.run });
  const onClick = ({ target }: MouseEvent) =>
    (target as Element).closest("a, button, input, textarea, summary, dialog") ||
    !getSelection()?.isCollapsed ||
    show();
  const again = { disabled: starting, onClick: () => sendInstead(turn.run, turn.message) };
  const showButton = <IconButton small icon={Workflow} label="Show its run" aria-pressed={isShown} onClick={show} />;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: its button does the same
    <article className="pb-reply" aria-label="Reply" aria-current={isShown} data-status={turn.status} onClick={onClick}>
      {turn.status === "done" ? (
        <Value isBare isOutput value={turn.reply}>
          <IconButton small icon={RotateCcw} label="Ask again" {...again} />
          {showButton}
          <Marks marks={turn.marks} />
        </Value>
      ) : isOver(turn.status) ? (
        <>
          {turn.unfinished && <Value isBare isOutput value={turn.unfinished} />}
          <Notice tone={turn.status === "failed" ? "bad" : "plain"}>
            <Prose
              text={
                (turn.status !== "interrupted" && turn.error) || NO_REPLY[turn.status as keyof typeof NO_REPLY] || ""
              }
            />
          </Notice>
          <div className="pb-row">
            <Button small icon={RotateCcw} {...again}>
              Ask again
            </Button>
            {showButton}
            <span className="pb-hint">Not part of #history</span>
          </div>
        </>
      ) : isShown ? (
        <UnderWay />
      ) : (
        <div className="pb-row">
          <Working
            words={turn.status === "waiting" ? "Waiting for you" : turn.status === "paused" ? "Paused" : "Replying"}
          />
          {showButton}
        </div>
      )}
      {turn.sources.length > 0 && <Cited sources={turn.sources} told={before?.sources ?? []} />}
    </article>
  );
}

const notesIn = (sources: Origin[]) => sources.flatMap(({ notes }) => notes);

/** Folded, unless a file could not be read and the person has not just been `told` so. */
function Cited({ sources, told }: { sources: Origin[]; told: Origin[] }) {
  const notes = notesIn(sources);
  const names = new Set(
    sources.flatMap(({ cited }) => cited.map(({ address }) => address.replace(/^docs\/|^https?:\/\//, ""))),
  );
  return (
    <details className="pb-reply-sources" open={notes.some((note) => !notesIn(told).includes(note))}>
      <summary className="pb-row">
        <ChevronRight />
        <b>Sources</b>
        {notes.length > 0 && <TriangleAlert className="pb-lacking" aria-label="Not everything was read" />}
        <span className="pb-clip">{[...names].join(", ")}</span>
      </summary>
      <Sources sources={sources} isTitled={false} />
    </details>
  );
}

export function Working({ words }: { words: string }) {
  return (
    <p className="pb-working pb-row" role="status">
      <LoaderCircle className="pb-spin" />
      <span className="pb-clip">{words}…</span>
    </p>
  );
}

/** The run that is on the canvas. */
function UnderWay() {
  const [run, plans] = [useStudio((state) => state.run) as Run, usePlans()];
  const [streams, waits, speakers] = [usePart("streams"), usePart("waits"), usePart("chat")?.speakers];
  const running = leavesThatAre(run, "running");
  const spoken = Object.entries(streams).findLast(([path, { text }]) => text && speakers?.includes(topOf(path)));
  const thought = Object.values(streams).find(isThinking)?.thinking;
  // A step's stream ends a moment before its run does.
  const text = useRef("");
  if (spoken) text.current = spoken[1].text ?? "";
  const titles = running.map(({ path, record }) => cardAt(plans, run, path)?.name || `#${record.id}`);
  const { status } = run.state;
  return (
    <>
      {text.current && (
        <div data-streaming>
          <Markdown text={text.current} />
        </div>
      )}
      {!spoken && thought && <Thinking text={thought.slice(-THINKING_TAIL)} />}
      {waits.listed.map((wait) => (
        <WaitForm key={wait.run + wait.id} wait={wait} name={cardAt(plans, run, wait.path)?.name} />
      ))}
      {status === "paused" && (
        <div className="pb-row">
          <span className="pb-hint pb-grow">The debugger has paused this run.</span>
          <Button small icon={StepForward} onClick={() => command({ do: "continue" })}>
            Continue
          </Button>
        </div>
      )}
      {(status === "running" || status === "queued") && !spoken && (
        <Working words={[...new Set(titles)].join(", ") || "Working"} />
      )}
    </>
  );
}
