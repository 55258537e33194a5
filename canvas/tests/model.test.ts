import assert from "node:assert/strict";
import { test } from "node:test";
import { cost, duration, inputLine, oneLine, quote, tokens } from "../src/model/format";
import { jsonOrText } from "../src/model/json";
import { nameOf, ownersOf, prefixUnder, split, topOf } from "../src/model/paths";
import { share } from "../src/model/share";
import { smallestChange } from "../src/text/smallestChange";

test("a duration is told in the unit that suits it", () => {
  const told = [0.0002, 0.25, 0.9996, 12.34, 59.97, 125].map((ended) => duration({ started: 0, ended }));
  assert.deepEqual(told, ["<1 ms", "250 ms", "1.0 s", "12.3 s", "1 min 0 s", "2 min 5 s"]);
  assert.equal(duration({ started: 5, ended: null }), "");
});

test("unknown usage is never told as none", () => {
  const usage = { input_tokens: 1200, output_tokens: 34, cost: null };
  assert.deepEqual([tokens(usage), tokens({ ...usage, output_tokens: null })], ["1,234 tokens", "tokens unknown"]);
  const costs = [null, 0, 0.00004, 0.0123, 3.5].map((each) => cost({ ...usage, cost: each }));
  assert.deepEqual(costs, ["cost unknown", "$0.0000", "<$0.0001", "$0.0123", "$3.50"]);
});

test("a value on one line is short, and text can be told from a number", () => {
  assert.deepEqual([oneLine("a\n  b"), oneLine(""), oneLine("x".repeat(9000)).length], ["a b", '""', 300]);
  assert.deepEqual([quote("4"), quote(4), quote("abcdef", 3)], ['"4"', "4", '"abc…"']);
  assert.deepEqual([inputLine({ a: 1 }), inputLine({ a: 1, b: [2] }), inputLine(null)], ["1", "a: 1, b: [2]", ""]);
});

test("typed text that is not JSON stays text", () => {
  assert.deepEqual(["007", "[1, 2", '{"a": null}', "4"].map(jsonOrText), ["007", "[1, 2", { a: null }, 4]);
});

test("a path gives back the calls that it was made of", () => {
  const path = `${prefixUnder(`${prefixUnder("each", { lap: 2, item: "0" })}审批`, { lap: 1, item: "" })}ask`;
  assert.deepEqual(split(path), ["each@2.0/审批/", "ask"]);
  assert.deepEqual(ownersOf(path), [
    { id: "each", lap: 2, item: "0" },
    { id: "审批", lap: 1, item: "" },
  ]);
  assert.deepEqual([nameOf(path), topOf(path), topOf("ask")], ["each/审批/ask", "each", "ask"]);
});

test("sharing keeps the objects that are equal, and only those", () => {
  const before = { same: { a: [1] }, changed: { a: 1 }, order: { a: 1, b: 2 }, kind: [] };
  const next = { same: { a: [1] }, changed: { a: 2 }, order: { b: 2, a: 1 }, kind: {} };
  const shared = share(before, next);
  assert.equal(JSON.stringify(shared), JSON.stringify(next));
  assert.equal(shared.same, before.same);
  assert.equal(share(before, structuredClone(before)), before);
});

test("the smallest change turns one text into the other", () => {
  assert.deepEqual(smallestChange("tool: llm\n", "tool: text\n"), { from: 6, to: 9, insert: "text" });
  const texts = ["", "a", "aa", "aba", "ab", "ba", "a😀", "a😁"];
  for (const before of texts) {
    for (const after of texts) {
      const { from, to, insert } = smallestChange(before, after);
      assert.ok(from <= to);
      assert.equal(before.slice(0, from) + insert + before.slice(to), after);
    }
  }
});

test("a node that called several tools shows each result", () => {
  const sum = { role: "tool", name: "add", content: "3" };
  const rain = { role: "tool", name: "weather", content: "Rain. ".repeat(9) };
  assert.match(oneLine({ messages: [sum, rain] }), /^2 results · add: 3 · weather: Rain.{36}…$/);
  assert.equal(oneLine({ messages: [rain, { role: "assistant", content: "Wet" }, sum] }), "tool: 3");
});
