import {
  defaultKeymap,
  history,
  redoDepth,
  redo as redoTyping,
  undoDepth,
  undo as undoTyping,
} from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { type ComponentProps, type RefObject, useLayoutEffect, useRef } from "react";
import { isEditable, useStudio } from "../studio/store";
import { redo, undo } from "../studio/transport";
import { smallestChange } from "./smallestChange";
import type { Draft } from "./useDraft";
import "./editor.css";

interface Props extends ComponentProps<"div"> {
  draft: Draft;
  label: string;
  /** It must keep its identity between renders. */
  extensions: Extension;
  /** Whether the text waits in the browser, as the plan could not take it. It must keep its identity too. */
  isHeld?: () => boolean;
  viewRef?: RefObject<EditorView | null>;
}

const NEVER = () => false;
const fromServer = Annotation.define();
const settings = new Compartment();
const typingHistory = new Compartment();
// Mod-Enter is Run, and Escape leaves the field.
const KEYS = defaultKeymap.filter(({ key }) => key !== "Mod-Enter" && key !== "Escape");

/** Undo and Redo are the plan's. The editor's own history covers only typing that the plan has not taken. */
function historyKeys(draft: Draft, isHeld: () => boolean) {
  let last: Promise<unknown> = Promise.resolve();
  const travel = (inTyping: Command, inPlan: () => unknown) => (view: EditorView) => {
    if (view.state.readOnly) return true;
    if (draft.isWhole) inTyping(view);
    else if (!draft.isTyped && !isHeld()) inPlan();
    else last = last.then(draft.settle).then((isTaken) => (isTaken && !isHeld() ? void inPlan() : inTyping(view)));
    return true;
  };
  return keymap.of([
    { key: "Mod-z", run: travel(undoTyping, undo), shift: travel(redoTyping, redo) },
    { key: "Mod-y", run: travel(redoTyping, redo) },
  ]);
}

function forgetTyping(view: EditorView) {
  if (!undoDepth(view.state) && !redoDepth(view.state)) return;
  for (const extension of [[], history()]) view.dispatch({ effects: typingHistory.reconfigure(extension) });
}

/** CodeMirror over a draft. */
export function CodeEditor({ draft, label, extensions, isHeld = NEVER, viewRef, ...rest }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const own = useRef<EditorView>(null);
  const ref = viewRef ?? own;
  const editable = useStudio(isEditable);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: draft.text,
      extensions: [
        settings.of([]),
        typingHistory.of(history()),
        historyKeys(draft, isHeld),
        keymap.of(KEYS),
        EditorView.domEventObservers({ blur: () => void (draft.isWhole || draft.leave()) }),
        EditorView.updateListener.of(({ state, transactions }) => {
          if (transactions.some((each) => each.docChanged && !each.annotation(fromServer))) {
            draft.change(state.doc.toString());
          }
        }),
      ],
    });
    ref.current = view;
    return () => view.destroy();
  }, [draft, ref, isHeld]);

  useLayoutEffect(() => {
    const attributes = EditorView.contentAttributes.of({ "aria-label": label });
    ref.current?.dispatch({
      effects: settings.reconfigure([extensions, attributes, EditorState.readOnly.of(!editable)]),
    });
  }, [ref, extensions, label, editable]);

  useLayoutEffect(() => {
    const view = ref.current;
    const text = draft.text.replace(/\r\n?/g, "\n");
    if (view && draft.isSaved && !draft.isWhole && !isHeld()) forgetTyping(view);
    if (!view || view.state.doc.toString() === text) return;
    // Replacing only what differs keeps the cursor and the scroll position.
    view.dispatch({
      changes: smallestChange(view.state.doc.toString(), text),
      annotations: [fromServer.of(true), Transaction.addToHistory.of(false)],
    });
  });

  return <div ref={parent} {...rest} />;
}
