import { defaultKeymap, history, historyKeymap, redoDepth } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { type ComponentProps, type RefObject, useLayoutEffect, useRef } from "react";
import { isEditable, useStudio } from "../studio/store";
import { undo } from "../studio/transport";
import { smallestChange } from "./smallestChange";
import type { Draft } from "./useDraft";
import "./editor.css";

interface Props extends ComponentProps<"div"> {
  draft: Draft;
  label: string;
  /** It must keep its identity between renders. */
  extensions: Extension;
  viewRef?: RefObject<EditorView | null>;
}

const fromServer = Annotation.define();
const settings = new Compartment();
// Mod-Enter is Run.
const KEYS = [
  ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
  ...historyKeymap,
  { key: "Mod-z", run: undoInPlan },
];

/** In an editor that nothing was typed in, such as the one that a new step has just focused. */
function undoInPlan({ state }: EditorView) {
  if (redoDepth(state) > 0 || state.readOnly) return false;
  undo();
  return true;
}

/** CodeMirror over a draft. */
export function CodeEditor({ draft, label, extensions, viewRef, ...rest }: Props) {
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
        history(),
        keymap.of(KEYS),
        EditorView.domEventObservers({ blur: () => void draft.leave() }),
        EditorView.updateListener.of(({ state, transactions }) => {
          if (transactions.some((each) => each.docChanged && !each.annotation(fromServer))) {
            draft.change(state.doc.toString());
          }
        }),
      ],
    });
    ref.current = view;
    return () => view.destroy();
  }, [draft, ref]);

  useLayoutEffect(() => {
    const attributes = EditorView.contentAttributes.of({ "aria-label": label });
    ref.current?.dispatch({
      effects: settings.reconfigure([extensions, attributes, EditorState.readOnly.of(!editable)]),
    });
  }, [ref, extensions, label, editable]);

  useLayoutEffect(() => {
    const view = ref.current;
    const text = draft.text.replace(/\r\n?/g, "\n");
    if (!view || view.state.doc.toString() === text) return;
    // Replacing only what differs keeps the cursor and the scroll position.
    view.dispatch({
      changes: smallestChange(view.state.doc.toString(), text),
      annotations: [fromServer.of(true), Transaction.addToHistory.of(false)],
    });
  });

  return <div ref={parent} {...rest} />;
}
