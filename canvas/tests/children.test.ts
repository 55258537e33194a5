import assert from "node:assert/strict";
import { test } from "node:test";
import { spansOf } from "../src/debug/spans";
import { draw, foldedPoint, type Sheet } from "../src/graph/board";
import type { Box } from "../src/graph/geometry";
import { FOLDED, pathOf, unfoldTo } from "../src/graph/unfolding";
import { callsOf, recordAt, statusOf } from "../src/model/children";
import { isUnder, standsFor } from "../src/model/paths";
import type { PlanView } from "../src/model/plan";
import { fold, type Run, walk } from "../src/model/run";
import { beatsOf } from "../src/present/beats";
import { runOf, step, viewOf } from "./support";

const PLAN = { type: "plan", id: "p", name: "inner" };
const call = (id: string, item: string, fields: object = {}) => ({
  type: "call",
  id,
  lap: 1,
  item,
  plan: "p",
  ...fields,
});
const ofParents = (view: PlanView) => ({ ...view, cards: view.cards.map((card) => ({ ...card, has_children: true })) });
const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const holds = (a: Box, b: Box) =>
  a.x < b.x && a.y < b.y && b.x + b.width < a.x + a.width && b.y + b.height < a.y + a.height;

test("whichever parents are open, each holds its children and no other cards overlap", () => {
  const tree = ofParents(viewOf(Array.from({ length: 24 }, (_, at) => `s${Math.floor(at / 1.5)}>s${at + 1}`)));
  const staggered = ofParents(viewOf(["s0>s1>s2>s3"], { s0: [0, 0], s1: [120, 150], s2: [230, -20], s3: [400, 140] }));
  const leaf = { view: viewOf(["a>b>d", "a>c>d"]), open: [] };
  const inside = { view: ofParents(viewOf(["x>y", "x>z"])), open: [["y", leaf] as [string, typeof leaf]] };
  for (const view of [tree, staggered]) {
    for (const every of [1, 2, 3, 5]) {
      const open = view.cards.filter((_, at) => at % every === 0);
      const { boxes } = draw({ view, open: open.map(({ id }, at) => [id, at % 2 ? null : inside]) });
      for (const [name, a] of boxes) {
        for (const [other, b] of boxes) {
          if (isUnder(other, name)) assert.ok(holds(a, b), `${name} does not hold ${other}`);
          else if (a !== b && !isUnder(name, other)) assert.ok(!overlap(a, b), `${name} lies on ${other}`);
        }
      }
    }
  }
});

test("a point beside an open parent is saved as if the parent were folded", () => {
  const drawing = draw({ view: ofParents(viewOf(["a>b"], { a: [0, 0], b: [300, 200] })), open: [["a", null]] });
  const { x, y } = drawing.boxes.get("b") as Box;
  assert.ok(x > 300 && y > 200);
  assert.deepEqual(foldedPoint(drawing.sheets.get("") as Sheet, [x, y]), [300, 200]);
});

test("a parent shows the item that needs a person, until another is chosen", () => {
  const run = runOf([
    PLAN,
    ...["0", "1", "2"].map((item) => call("each", item)),
    step("each.0/a", { status: "failed", to: ["b"] }),
    step("each.1/a", { status: "failed" }),
    step("each.2/a", { status: "waiting" }),
    call("each.2/a", ""),
    step("each.2/a/deep", { status: "paused" }),
  ]);
  assert.deepEqual(
    callsOf(run, run, "each").map(({ status }) => status),
    ["done", "failed", "paused"],
  );
  assert.equal(pathOf(run, FOLDED, "each/a/deep"), "each.2/a/deep");
  assert.equal(pathOf(run, unfoldTo(FOLDED, "each.1/a"), "each/a/deep"), "each.1/a/deep");
  assert.equal(pathOf(null, FOLDED, "each/a"), "each/a");
});

test("more events leave an earlier run's children as they were", () => {
  const before = runOf([PLAN, call("one", ""), step("one/a", { status: "running" })]);
  const more = [step("one/a", { status: "done" }), call("one", "", { plan: null })];
  const after = fold(before, more.map((event, at) => ({ ...event, seq: 4 + at, at: 4 })) as Run["events"]);
  assert.equal(recordAt(before, "one/a", null)?.status, "running");
  assert.equal(recordAt(after, "one/a", null), undefined);
});

test("a name stands for the laps and items that it leaves out", () => {
  assert.ok(standsFor("each/a", "each@2.3/a") && standsFor("each.3/a", "each@2.3/a"));
  assert.ok(!standsFor("each@1/a", "each@2.3/a") && !standsFor("each.1/a", "each.3/a"));
  assert.ok(isUnder("each.3/a", "each") && !isUnder("eachother/a", "each"));
});

test("a parent's bar spans its children's work, without the time that they waited", () => {
  const run = runOf([
    PLAN,
    step("each", { status: "done", started: 10, ended: 102 }),
    ...["0", "1"].map((item) => call("each", item)),
    step("each.0/a", { status: "done", started: 10, ended: 11 }),
    step("each.1/a", { status: "done", started: 100, ended: 102 }),
  ]);
  const { spans, mostAtOnce } = spansOf(viewOf(["each"]), run);
  assert.deepEqual(
    spans.map(({ path, from, to, isCritical }) => [path, from, to, isCritical]),
    [
      ["each", 0, 3, true],
      ["each.0/a", 0, 1, false],
      ["each.1/a", 1, 3, true],
    ],
  );
  assert.equal(mostAtOnce, 1);
});

test("an audience is told the first items, and any that fails", () => {
  const ends = Array.from({ length: 50 }, (_, at) => step(`each.${at}/a`, { status: at === 40 ? "failed" : "done" }));
  const told = beatsOf(runOf(ends)).flatMap(({ step }) => step ?? []);
  assert.deepEqual(told, ["each.0/a", "each.1/a", "each.2/a", "each.40/a"]);
});

test("a parent is shown as paused while a child at any depth is", () => {
  const parents = ["a", "a/b"].flatMap((id) => [step(id, { status: "waiting" }), call(id, "")]);
  for (const status of ["paused", "waiting"]) {
    const run = runOf([PLAN, ...parents, step("a/b/c", { status })]);
    assert.deepEqual(
      walk(run).map(({ frame, record }) => statusOf(run, frame, record)),
      [status, status, status],
    );
  }
});
