/** Which marks in a text are meant as Markdown. An answer may as well be arithmetic, a path or a log. */

import type { Nodes, Parents, Root, RootContent } from "mdast";
import remarkCjkFriendly from "remark-cjk-friendly";
import remarkGfm from "remark-gfm";
import type { PluggableList, Processor } from "unified";

/** Each would hide or move text that was not written as Markdown. */
const NOT_READ = ["codeIndented", "setextUnderline", "definition", "htmlFlow", "gfmFootnoteDefinition"];
const SAFE_ADDRESS = /^(https?:\/\/|mailto:)/i;
const PLAIN = new Set(["root", "paragraph", "text", "break"]);
const MARKS = /[*_`|~]|:\/\/|\]\(|^\s*(?:[-#>]|\d+[.)])/m;

const isJson = (text: string) => /^\s*(?:\{\s*"|\[\s*[{["])/.test(text) && /[}\]]\s*$/.test(text);

const LONGEST = 60_000;
const MOST_MARKS_IN_A_BLOCK = 300;
const DEEP = /(?:>\s?|[-+*] +|\d{1,9}[.)] +){50}/;
const FENCED = /^ {0,3}```[^`\n]*\n[^`]*\n {0,3}```$/gm;

/** The parser's time grows with the square of a block's marks, and its stack with their depth. */
function wouldFreeze(text: string): boolean {
  if (text.length > LONGEST || DEEP.test(text)) return true;
  const blocks = text.replace(FENCED, "").split(/\n(?=[ \t]*(?:\n|[-*] |\d+\. |\|))/);
  return blocks.some((block) => (block.match(/[*[\]~]|\b_|_\b/g)?.length ?? 0) > MOST_MARKS_IN_A_BLOCK);
}

/** False if the text is sure to be shown as it stands. */
export const mayBeMarkdown = (text: string) => MARKS.test(text) && !isJson(text) && !wouldFreeze(text);

export const PLUGINS: PluggableList = [[remarkGfm, { singleTilde: false }], remarkCjkFriendly, keepLiteral];

/** A remark plugin that turns all that is unsafe, or not meant as Markdown, back into the text that it was. */
function keepLiteral(this: Processor) {
  const data = this.data() as { micromarkExtensions?: unknown[] };
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), { disable: { null: NOT_READ } }];
  return (root: Root, file: { toString(): string }) => {
    const text = String(file);
    restore(root, text);
    if (isPlain(root)) root.children = [paragraph(text)];
  };
}

/** As `hChildren`, the text keeps the spaces that start its lines. */
function paragraph(value: string): RootContent {
  const children = [{ type: "text" as const, value }];
  return { type: "paragraph", children, data: { hChildren: children } };
}

const isPlain = (node: Nodes): boolean =>
  PLAIN.has(node.type) && (!("children" in node) || node.children.every(isPlain));

const sourceOf = (node: Nodes, text: string) => text.slice(node.position?.start.offset, node.position?.end.offset);

function restore(parent: Parents, text: string) {
  parent.children = parent.children.map((node): RootContent => {
    if (!node.position) return node.type === "link" ? (node.children[0] ?? node) : node; // a bare www. or e-mail address
    const source = sourceOf(node, text);
    if (node.type === "html" && parent.type === "tableCell" && /^<br ?\/?>$/i.test(source)) return { type: "break" };
    if (!isMeant(node, source, text[(node.position.start.offset ?? 0) - 1] ?? " ", parent)) {
      return node.type === "list" || node.type === "blockquote" || node.type === "heading"
        ? paragraph(source)
        : { type: "text", value: source };
    }
    if (node.type === "list" && node.ordered) keepNumbers(node.children, text);
    if ("children" in node) restore(node, text);
    return node.type === "paragraph" && parent.type === "root" && isPlain(node) ? paragraph(source) : node;
  }) as typeof parent.children;
}

function isMeant(node: Nodes, source: string, before: string, parent: Parents): boolean {
  switch (node.type) {
    case "html":
    case "image":
      return false;
    case "link":
      return SAFE_ADDRESS.test(node.url) && !source.startsWith("<");
    case "emphasis": // 2*3*4, 单价*数量*税率, logs/*/a/*/b
      return !/[\p{L}\p{N})\]/\\.）]/u.test(before);
    case "strong": // 2**3**4 and __init__. Chinese has no space before bold text.
      return !/[A-Za-z0-9)\]/\\]/.test(before) && !/^__\w+__$/.test(source);
    case "blockquote": // >= 5, > 5, >>> x
      return /^>(?:\s*\n| (?![\d=>$]))/.test(source);
    case "heading":
      return node.children.length > 0;
    case "list": // a diff, and an answer such as "1984." or "- 5"
      return parent.type !== "root" || !(source.startsWith("+") || /^(?:\d+[.)]|[-*] *[\d.]*)$/.test(source.trim()));
    default:
      return true;
  }
}

/** A browser would count 1, 2, 3 where the text says 1, 5, 9. Only a list that says 1, 1, 1 leaves it to the reader. */
function keepNumbers(items: Nodes[], text: string) {
  const numbers = items.map((item) => Number.parseInt(sourceOf(item, text), 10));
  if (numbers.every((number) => number === 1)) return;
  for (const [at, item] of items.entries()) item.data = { hProperties: { value: String(numbers[at]) } };
}
