/** A text area turns each line end into a line feed, so one typed letter would change every line of a CSV export. */

const LINE_END = /\r\n?|\n/g;

/** The text as a text area holds it. */
export const withLineFeeds = (text: string) => text.replace(/\r\n?/g, "\n");

/** What was typed over `before`, with the line ends of that. A new line ends as most do. */
export function withLineEnds(typed: string, before: string): string {
  if (!before.includes("\r")) return typed;
  const [lines, old, ends] = [typed.split("\n"), before.split(LINE_END), before.match(LINE_END) ?? []];
  const usual = ends.filter((end) => end === "\r\n").length * 2 > ends.length ? "\r\n" : "\n";
  const endOf = new Map(ends.map((end, at) => [old[at], end]));
  const last = lines.pop();
  return (
    lines.map((line, at) => line + (lines.length === ends.length ? ends[at] : (endOf.get(line) ?? usual))).join("") +
    last
  );
}
