import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "react";
import { selectedStep, useStudio } from "../studio/store";
import { pythonColours } from "../text/python";
import "../text/editor.css";

const EXTENSIONS = [
  lineNumbers(),
  pythonColours,
  EditorState.readOnly.of(true),
  EditorView.contentAttributes.of({ "aria-label": "graph.py" }),
];

/** Python to read. It shows the node of the selected step. */
export function Source({ text }: { text: string }) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const step = useStudio(selectedStep);

  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current ?? undefined, extensions: EXTENSIONS });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const { scrollTop } = view.scrollDOM;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    view.scrollDOM.scrollTop = scrollTop;
  }, [text]);

  useEffect(() => {
    const node = [...text.matchAll(/^@steps\.node\(\s*"([^"]+)"/gm)].find((match) => match[1] === step);
    if (node) editor.current?.dispatch({ effects: EditorView.scrollIntoView(node.index, { y: "start", yMargin: 8 }) });
  }, [text, step]);

  return <div ref={parent} className="pb-python" />;
}
