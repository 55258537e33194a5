/** Markdown for a place too small to draw it, such as a card: the words that the full view shows, without the marks. */

import { Children, isValidElement, type ReactNode } from "react";
import ReactMarkdown from "react-markdown";
import { mayBeMarkdown, PLUGINS } from "./literal";

/** More than any excerpt shows, so that a mark which opens in the excerpt is nearly always closed. */
const READ = 800;
const KEPT = 1_000;
const known = new Map<string, string>();

export function unmarked(text: string): string {
  const start = text.slice(0, READ);
  if (!mayBeMarkdown(start) || !mayBeMarkdown(text)) return start;
  if (!known.has(start)) {
    if (known.size >= KEPT) known.clear();
    const words = wordsIn(ReactMarkdown({ children: start, remarkPlugins: PLUGINS }));
    known.set(start, words.replace(/\n{2,}/g, "\n").trim() || start);
  }
  return known.get(start) as string;
}

/** The end of a reply that is still being written. Its last mark may have yet to be closed. */
export function unmarkedEnd(text: string, length: number): string {
  const end = text.slice(2 - READ).replace(/(^|\s)[\s*`#]*$/, "");
  const line = end.slice(end.lastIndexOf("\n") + 1);
  const isBold = /(?:^|[^\w*])\*\*[^\s*][^*]*\*?$/.test(line) && line.split("**").length % 2 === 0;
  return unmarked(isBold ? `${end.replace(/\*$/, "")}**` : end).slice(-length);
}

function wordsIn(node: ReactNode): string {
  if (!isValidElement<{ children?: ReactNode; value?: string; checked?: boolean }>(node)) return String(node ?? "");
  const { type, props } = node;
  const parts = Children.toArray(props.children).map(wordsIn);
  if (type === "tr") return `${parts.join(" · ")}\n`;
  if (type === "li") return `${props.value ? `${props.value}.` : "•"} ${parts.join("").trim()}`;
  if (type === "input") return props.checked ? "☑" : "☐";
  return type === "del" ? `~~${parts.join("")}~~` : parts.join(""); // with no marks, struck words would seem to stand
}
