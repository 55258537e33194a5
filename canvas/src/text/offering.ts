/** What `#` offers in the plan's text: whatever the step around the cursor can read. */

import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { request } from "../studio/transport";
import { offering } from "./references";

type SyntaxNode = ReturnType<ReturnType<typeof syntaxTree>["resolveInner"]>;

/** The step, such as `outer/inner`, and whether the place is in one of its conditions. */
function placeOf(state: EditorState, at: number) {
  const textOf = (node: SyntaxNode | null | undefined) =>
    node ? state.sliceDoc(node.from, node.to).replace(/^["']|["']$/g, "") : "";
  const keyOf = (pair: SyntaxNode) => textOf(pair.getChild("Key"));
  let [ids, id, key, own]: [string[], string, string, string | null] = [[], "", "", null];
  for (let node: SyntaxNode | null = syntaxTree(state).resolveInner(at, -1); node; node = node.parent) {
    if (node.name.endsWith("Mapping"))
      id = textOf(node.getChildren("Pair").find((pair) => keyOf(pair) === "id")?.lastChild);
    if (node.name !== "Pair") continue;
    if (keyOf(node) === "steps") [ids, own] = [[id, ...ids], own ?? key];
    key = keyOf(node);
  }
  return { step: ids.join("/") + (own === "result" ? "/" : ""), tested: own === "route" || own === "accept" };
}

export const offersInText = offering(async (state, at) => {
  const line = state.doc.lineAt(at);
  const { name: token, from } = syntaxTree(state).resolveInner(at, 1);
  if (token === "Comment" && !state.sliceDoc(line.from, at).trim()) return [];
  const offers = await request("offers", placeOf(state, at)).catch(() => []);
  const isQuoted = token === "QuotedLiteral" && state.sliceDoc(from, from + 1) === '"';
  return isQuoted ? offers.map((offer) => ({ ...offer, name: offer.name.replaceAll('"', '\\"') })) : offers;
});
