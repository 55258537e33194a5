/** The evidence as it arrives, and at the end the answer with its sources. */

import { useEffect, useRef } from "react";
import { asksModel, choiceOf, excerptOf, outputLine, REVIEW } from "../agents/turns";
import { Few, type Scene } from "../debug/parts";
import { Marks } from "../evidence/Marks";
import { unmarkedEnd } from "../evidence/unmarked";
import { Result } from "../evidence/Value";
import { Prose } from "../evidence/Whole";
import { cardAt, recordAt } from "../model/children";
import { asText, inWords, lastMessage } from "../model/format";
import type { Origin as Source } from "../model/generated";
import { isThinking, type Located, marksIn, recordKey, type Stream, walk, written } from "../model/run";
import { Sources } from "../sources/Sources";
import { ToolIcon } from "../ui/icons";
import { titleAt } from "./captions";

const EXCERPT = 600;
const SHORT_ANSWER = 100;

const isEvidence = (step?: { tool: string } | null) => !asksModel(step) && step?.tool !== REVIEW;

export function Findings({ scene, sources, stream }: { scene: Scene; sources: Source[]; stream?: Stream }) {
  const { run } = scene;
  const ending = run.events.flatMap((event) =>
    event.type === "step" && (event.status === "done" || event.status === "failed")
      ? recordKey(event.id, event.lap)
      : [],
  );
  const byKey = new Map(walk(run).map((each) => [recordKey(each.path, each.record.lap), each]));
  const records = [...new Set(ending.reverse())].flatMap((key) => byKey.get(key) ?? []);
  const found = records.filter(({ record: { status } }) => status === "done" || status === "failed");
  const isOver = run.state.status === "done" || run.state.status === "failed";
  const top = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the newest evidence is at the top
  useEffect(() => {
    top.current?.parentElement?.scrollTo(0, 0);
  }, [found.length, isOver]);
  return (
    <div ref={top} className="pb-findings pb-stack">
      {isOver && <Answer scene={scene} sources={sources} />}
      <section className="pb-stack" aria-label="Evidence">
        <h2>Evidence</h2>
        {stream && (
          <p className="pb-finding pb-prose pb-arriving" data-thinking={isThinking(stream)}>
            {isThinking(stream) && <b>Thinking: </b>}
            {unmarkedEnd(written(stream) ?? "", EXCERPT / 2)}
          </p>
        )}
        <Few of={found}>
          {(each, index) => (
            <Finding key={recordKey(each.path, each.record.lap)} scene={scene} {...each} isNew={!index && !isOver} />
          )}
        </Few>
        {!found.length && !stream && <p className="pb-quiet">What each step finds will appear here.</p>}
      </section>
    </div>
  );
}

function Finding({ scene, record, path, isNew }: Located & { scene: Scene; isNew: boolean }) {
  const { lap, error, marks } = record;
  const card = cardAt(scene, scene.run, path);
  return (
    <button
      type="button"
      className="pb-finding"
      data-finding={path}
      data-new={isNew}
      data-failed={error !== null}
      onClick={() => scene.onChoose(path, lap)}
    >
      <span className="pb-row">
        {card && <ToolIcon tool={card.tool} origin={card.origin} />}
        <b className="pb-prose pb-grow">{titleAt(scene, scene.run, path, lap)}</b>
        <Marks marks={marks} />
      </span>
      <span className="pb-prose">
        {(
          error ?? (choiceOf(record) ? outputLine(record) : (lastMessage(record.output) ?? inWords(excerptOf(record))))
        ).slice(0, EXCERPT)}
      </span>
    </button>
  );
}

function Answer({ scene, sources }: { scene: Scene; sources: Source[] }) {
  const { run, onChoose } = scene;
  const isDone = run.state.status === "done";
  const text = asText(isDone ? run.state.result : run.state.error, 2);
  return (
    <section className="pb-answer pb-stack" aria-label="Answer" data-failed={!isDone}>
      <div className="pb-row pb-wrap">
        <h2 className="pb-grow">{isDone ? "Answer" : "No answer"}</h2>
        <Marks marks={marksIn(run)} />
      </div>
      <div data-answer data-short={text.length <= SHORT_ANSWER && !text.includes("\n")}>
        {isDone ? (
          <Result isBare run={run} />
        ) : (
          <div className="pb-prose">
            <Prose text={text} />
          </div>
        )}
      </div>
      {sources.length > 0 && (
        <section className="pb-sources pb-stack" aria-label="Sources">
          <h2>Sources</h2>
          <Sources sources={sources} isTitled={false} />
          <div className="pb-row pb-wrap">
            <Few of={sources.filter(({ step, lap }) => isEvidence(recordAt(run, step, lap)))}>
              {({ step, lap }) => (
                <button
                  key={recordKey(step, lap)}
                  type="button"
                  className="pb-button"
                  onClick={() => onChoose(step, lap)}
                >
                  <span className="pb-clip">{titleAt(scene, run, step, lap)}</span>
                </button>
              )}
            </Few>
          </div>
        </section>
      )}
    </section>
  );
}
