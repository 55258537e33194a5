import assert from "node:assert/strict";
import { test } from "node:test";
import { replyIn } from "../src/model/format";
import type { Json } from "../src/model/json";
import { captionOf } from "../src/present/captions";
import { runOf, step, viewOf } from "./support";

test("a plan that only runs a graph is told by the graph's nodes", () => {
  const outer = viewOf(["g"]);
  const view = { ...outer, cards: outer.cards.map((card) => ({ ...card, is_graph: true })) };
  const done = { status: "done", started: 1, ended: 2 };
  const run = runOf([
    { type: "plan", id: "p", name: "inner" },
    step("g", done),
    { type: "call", id: "g", lap: 1, item: "", plan: "p" },
    step("g/a", done),
    step("g/b", done),
    { type: "run", ...done },
  ]);
  assert.match(
    captionOf({ view, plans: { p: viewOf(["a>b", "a>c"]) } }, run, []).sentence,
    /^It took 2 of the 3 steps/,
  );
});

test("a conversation's answer is its last reply, unless the state holds more or a tool is asked for", () => {
  const reply = { role: "assistant", content: "Sunny" };
  const messages = [{ role: "user", content: "Weather?" }, reply];
  assert.equal(replyIn({ messages }), "Sunny");
  const others: Json[] = [{ messages, total: 1 }, { messages: [{ ...reply, tool_calls: [{}] }] }, "Sunny", null];
  for (const other of others) assert.equal(replyIn(other), undefined);
});
