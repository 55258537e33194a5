import assert from "node:assert/strict";
import { test } from "node:test";
import { outputLine } from "../src/agents/turns";
import { momentsOf, placeOf, runAt } from "../src/debug/moments";
import { spansOf } from "../src/debug/spans";
import { beatsOf } from "../src/present/beats";
import { captionOf } from "../src/present/captions";
import { runOf, step, viewOf } from "./support";

const CHOICE = runOf([
  { type: "run", status: "running" },
  step("a", { status: "running" }),
  { type: "call", id: "a", lap: 1, item: "", done: true },
  step("a", { status: "done", to: ["b", "c"] }),
  step("other", { status: "skipped" }),
  step("b", { status: "running" }),
  step("c", { status: "running" }),
  { type: "run", status: "cancelled" },
]);

test("a moment replays the run as it then was", () => {
  const moments = momentsOf(CHOICE);
  const then = runAt(CHOICE, moments[2] ?? assert.fail());
  assert.equal(moments[2]?.words, "#a goes to b, c");
  assert.deepEqual([then.state.status, [...then.latest.keys()]], ["running", ["a"]]);
  assert.deepEqual([placeOf(moments, then), placeOf(moments, null)], [2, moments.length - 1]);
});

test("a skipped step shares its choice's beat, and steps that start together share one", () => {
  assert.deepEqual(
    beatsOf(CHOICE).map((beat) => beat.events),
    [0, 2, 5, 7, 8],
  );
});

test("the last caption counts a loop's laps", () => {
  const laps = [1, 2, 3].flatMap((lap) => ["a", "b"].map((id) => step(id, { lap, status: "done", started: 1 })));
  const run = runOf([...laps, { type: "run", status: "done" }]);
  const plans = { view: viewOf(["a>b"]) } as Parameters<typeof captionOf>[0];
  assert.match(captionOf(plans, run, []).sentence, /"a" and "b" ran 3 times\.$/);
});

test("only a model's words lose their Markdown on one line", () => {
  const line = (tool: string, output: string) =>
    outputLine(runOf([step("a", { status: "done", tool, output })]).latest.get("a") ?? assert.fail());
  assert.equal(line("llm", "## Done\n**Found** 2**3**4"), "Done Found 2**3**4");
  assert.equal(line("text", "**kept**"), "**kept**");
});

test("the timeline leaves out idle time, and marks the longest chain", () => {
  const worked = (id: string, started: number, ended: number) => step(id, { status: "done", started, ended });
  const run = runOf([worked("quick", 100, 101), worked("slow", 100, 103), worked("last", 3700, 3702)]);
  const { spans, seconds, criticalSeconds, mostAtOnce } = spansOf(viewOf(["quick>last", "slow>last"]), run);
  assert.deepEqual([seconds, criticalSeconds, mostAtOnce], [5, 5, 2]);
  assert.deepEqual(
    spans.map(({ record, from, to, isCritical }) => [record.id, from, to, isCritical]),
    [
      ["quick", 0, 1, false],
      ["slow", 0, 3, true],
      ["last", 3, 5, true],
    ],
  );
});
