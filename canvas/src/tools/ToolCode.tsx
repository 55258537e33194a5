import { autocompletion, completeAnyWord } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { CodeProblem } from "../model/generated";
import { lineOf, underlined } from "../text/lines";
import { pythonLanguage } from "../text/python";
import { smallestChange } from "../text/smallestChange";
import "../text/editor.css";

const EXTENSIONS = [
  lineNumbers(),
  lintGutter(),
  highlightActiveLine(),
  history(),
  search({ top: true }),
  autocompletion({ override: [completeAnyWord], activateOnTyping: false, icons: false }),
  pythonLanguage,
  keymap.of([...searchKeymap, ...historyKeymap, ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter")]),
  EditorView.contentAttributes.of({ "aria-label": "The tool's code" }),
];

export function goToLine(view: EditorView | null, line: number) {
  if (!view) return;
  const { to } = lineOf(view, line);
  view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: "center" }) });
  view.focus();
}

interface Props {
  text: string;
  /** Null while they are of an earlier text. The marks then move with the typing. */
  problems: CodeProblem[] | null;
  onChange: (text: string) => void;
  viewRef: RefObject<EditorView | null>;
}

export function ToolCode({ text, problems, onChange, viewRef }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const shown = useRef(text);
  const changed = useEffectEvent(onChange);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged || state.doc.toString() === shown.current) return;
      shown.current = state.doc.toString();
      changed(shown.current);
    });
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: shown.current,
      extensions: [EXTENSIONS, listener],
    });
    viewRef.current = view;
    return () => view.destroy();
  }, [viewRef]);

  useLayoutEffect(() => {
    if (text === shown.current) return;
    const changes = smallestChange(shown.current, text);
    shown.current = text;
    viewRef.current?.dispatch({ changes });
  }, [text, viewRef]);

  useEffect(() => {
    const view = viewRef.current;
    if (!view || !problems) return;
    const marks = problems.flatMap(({ line, message, severity }) =>
      line === null ? [] : { ...underlined(view, line), message, severity },
    );
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems, viewRef]);

  return (
    // Escape frees Tab, and must not close a dialog around the editor as well.
    // biome-ignore lint/a11y/noStaticElementInteractions: the editor inside has the role
    <div
      ref={parent}
      className="pb-tool-text"
      onKeyDown={(event) => event.key === "Escape" && event.preventDefault()}
    />
  );
}
