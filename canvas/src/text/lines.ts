import type { EditorView } from "@codemirror/view";

/** The nearest line that the text has. */
export const lineOf = ({ state: { doc } }: EditorView, line: number) =>
  doc.line(Math.max(1, Math.min(line, doc.lines)));

/** What a problem on that line underlines: all but its indentation. */
export function underlined(view: EditorView, line: number) {
  const { from, to, text } = lineOf(view, line);
  return { from: from + Math.max(0, text.search(/\S/)), to };
}
