/** Python in CodeMirror: its colours, its indentation and its comments. */

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  indentService,
  indentUnit,
  LRLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { parser } from "@lezer/python";

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], color: "var(--accent)" },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)],
    color: "light-dark(#0d6aa8, #74b9ee)",
    fontWeight: "600",
  },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null, tags.escape], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const LANGUAGE = LRLanguage.define({
  parser,
  languageData: {
    commentTokens: { line: "#" },
    closeBrackets: { brackets: ["(", "[", "{", "'", '"', "'''", '"""'], stringPrefixes: ["f", "r", "b", "rf", "fr"] },
  },
});

const OPENS = /^[^#]*[:([{]\s*(#.*)?$/;
const ENDS_BLOCK = /^\s*(return|raise|pass|break|continue)\b(?!.*[,\\]$)/;

/** A new line follows the one above it. */
const INDENTATION = indentService.of((context, at) => {
  const { text, from } = context.lineAt(at, -1);
  const above = context.lineIndent(from, -1);
  if (context.simulatedBreak === null) return above;
  if (OPENS.test(text)) return above + context.unit;
  return ENDS_BLOCK.test(text) ? Math.max(0, above - context.unit) : above;
});

export const pythonColours = [LANGUAGE, syntaxHighlighting(COLOURS)];

/** For Python that is typed. Tab indents; after Escape, it leaves the editor. */
export const pythonLanguage = [
  pythonColours,
  INDENTATION,
  indentUnit.of("    "),
  bracketMatching(),
  closeBrackets(),
  Prec.high(keymap.of([...closeBracketsKeymap, indentWithTab])),
];
