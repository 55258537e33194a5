/** A prompt or code in a window of its own, beside the same filled in. All that is typed there is one edit. */

import { search, searchKeymap } from "@codemirror/search";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { create } from "zustand";
import { change } from "../inspector/model";
import type { ArgumentPreview, FilledPiece } from "../model/generated";
import { isEditable, usePart, useStudio } from "../studio/store";
import { request } from "../studio/transport";
import { CodeEditor } from "../text/CodeEditor";
import { pythonLanguage } from "../text/python";
import { references } from "../text/references";
import { useDraft } from "../text/useDraft";
import { Button, IconButton, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import "./prompts.css";

const PAUSE_MS = 200;
const TOOLS = [search({ top: true }), keymap.of(searchKeymap), EditorView.lineWrapping];
const CODE = [TOOLS, lineNumbers(), pythonLanguage];

interface Subject {
  step: string;
  name: string;
  text: string;
  isCode: boolean;
}

const useSubject = create<{ subject: Subject | null }>(() => ({ subject: null }));
const close = () => useSubject.setState({ subject: null });

export const openLargeEditor = (subject: Subject) => useSubject.setState({ subject });

useStudio.subscribe(({ opened }, before) => opened !== before.opened && close());

/** It stands outside the inspector, so that it stays whatever becomes of the selection or the step. */
export function LargeEditor() {
  const subject = useSubject((state) => state.subject);
  return subject && <Window {...subject} />;
}

function Window({ step, name, text, isCode }: Subject) {
  const inspected = usePart("inspected");
  const editable = useStudio(isEditable);
  const known = useRef({ saved: text, offers: inspected.offers });
  if (inspected.step?.id === step) {
    const value = inspected.step.named?.[name] ?? "";
    known.current = { saved: typeof value === "string" ? value : text, offers: inspected.offers };
  }
  const { saved, offers } = known.current;
  const draft = useDraft(saved, (typed) => change({ op: "set_argument", step, name, value: typed || null }), {
    whole: true,
  });
  const extensions = useMemo(() => (isCode ? CODE : [TOOLS, references(offers)]), [isCode, offers]);
  const view = useRef<EditorView>(null);
  useEffect(() => {
    view.current?.focus();
    view.current?.dispatch({ selection: { anchor: view.current.state.doc.length } });
  }, []);
  const finish = async () => (await draft.settle()) && close();
  function discard() {
    draft.discard();
    close();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the dialog inside
    <div
      className="pb-large"
      onKeyDown={(event) => {
        const isDone = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
        if (!isDone || event.defaultPrevented || event.nativeEvent.isComposing) return;
        event.preventDefault(); // or the browser would close the dialog on text that the plan has refused
        finish();
      }}
    >
      <Dialog title={`The ${name} of ${step}`} width={1240} onClose={finish}>
        <div className="pb-large-panes">
          <section>
            <header className="pb-hint">
              {isCode ? "The other arguments are its variables." : "Type # to refer to an input, a step or a field."}
            </header>
            <CodeEditor
              className="pb-large-text"
              data-code={isCode}
              draft={draft}
              label={name}
              extensions={extensions}
              viewRef={view}
            />
          </section>
          <Preview step={step} name={name} text={isCode ? saved : draft.text} isCode={isCode} />
        </div>
        {draft.error && <Notice tone="bad">{draft.error}</Notice>}
        <div className="pb-actions">
          {editable && (
            <Button disabled={!draft.isTyped} onClick={discard}>
              Discard changes
            </Button>
          )}
          <Button kind="primary" onClick={finish}>
            Done
          </Button>
        </div>
      </Dialog>
    </div>
  );
}

function Preview({ step, name, text, isCode }: Subject) {
  const [at, setAt] = useState(0);
  const [shown, setShown] = useState<ArgumentPreview | null>(null);
  const run = useStudio(({ run }) => `${run?.setup.id} ${run?.state.status}`);
  const until = useStudio(({ replay }) => replay && (replay.events.at(-1)?.seq ?? 0));
  const isFirst = useRef(true);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the server fills in from the run
  useEffect(() => {
    let isWanted = true;
    const ask = () =>
      request("preview_argument", { step, name, text, at, until })
        .catch((error: Error) => ({ arguments: [], notice: error.message, places: 0, place: "" }))
        .then((preview) => isWanted && setShown(preview));
    const timer = setTimeout(ask, isFirst.current ? 0 : PAUSE_MS);
    isFirst.current = false;
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [step, name, text, at, until, run]);
  const reasons = shown?.arguments.flatMap(({ pieces }) => pieces.map(({ missing }) => missing)) ?? [];
  return (
    <section aria-label="Preview">
      <header className="pb-hint">
        <span className="pb-grow">{isCode ? "Its variables" : "Filled in"}, from the run shown</span>
        {shown && shown.places > 1 && (
          <>
            <span>{shown.place || "lap 1"}</span>
            <IconButton
              small
              icon={ChevronLeft}
              label="Previous lap or item"
              disabled={at === 0}
              onClick={() => setAt(at - 1)}
            />
            <IconButton
              small
              icon={ChevronRight}
              label="Next lap or item"
              disabled={at + 1 >= shown.places}
              onClick={() => setAt(at + 1)}
            />
          </>
        )}
      </header>
      <div className="pb-large-preview">
        {[...new Set([shown?.notice, ...reasons])].filter(Boolean).map((reason) => (
          <Notice key={reason} tone="warn">
            {reason}
          </Notice>
        ))}
        {shown?.arguments.map((argument) => (
          <div key={argument.name}>
            {isCode && <span className="pb-label">{argument.name}</span>}
            <p data-filled={argument.name}>{argument.pieces.map(drawPiece)}</p>
          </div>
        ))}
        {isCode && shown?.arguments.length === 0 && (
          <span className="pb-hint">It has none. Add arguments by name in the inspector.</span>
        )}
      </div>
    </section>
  );
}

const drawPiece = ({ text, reference, missing }: FilledPiece, at: number) =>
  reference === null ? (
    text
  ) : (
    <mark key={at} title={missing ?? reference} data-missing={missing !== null}>
      {missing === null ? text : reference}
    </mark>
  );
