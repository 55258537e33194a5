import assert from "node:assert/strict";
import { test } from "node:test";
import type { Box, Boxes } from "../src/graph/geometry";
import { arrange } from "../src/graph/layout";
import { Routes, TOLL } from "../src/graph/routing";
import type { PlanView } from "../src/model/plan";
import { viewOf } from "./support";

const box = (boxes: Boxes, id: string) => boxes.get(id) ?? assert.fail(`${id} has no box`);
const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function assertApart(boxes: Boxes) {
  for (const [id, a] of boxes) {
    for (const [other, b] of boxes) assert.ok(a === b || !overlap(a, b), `${id} lies on ${other}`);
  }
}

test("branches lie between their ends, in the order written", () => {
  const boxes = arrange(viewOf(["a>constructor>z", "a>second>z"]));
  const [first, second] = [box(boxes, "constructor"), box(boxes, "second")];
  assert.ok(box(boxes, "a").x < first.x && first.x < box(boxes, "z").x);
  assert.ok(first.y < second.y);
});

test("no two cards overlap, in a long plan or a cycle", () => {
  const tree = Array.from({ length: 60 }, (_, at) => `s${Math.floor(at / 1.5)}>s${at + 1}`);
  for (const view of [viewOf(tree), viewOf(["a>b>c>a", "c>c"]), viewOf([])]) {
    const boxes = arrange(view);
    assert.equal(boxes.size, view.cards.length);
    assertApart(boxes);
  }
});

test("the longest chain that a plan may have is laid out in order", () => {
  const ids = Array.from({ length: 2000 }, (_, at) => `s${at}`);
  const boxes = arrange(viewOf([ids.join(">")]));
  const read = [...boxes].sort(([, a], [, b]) => a.y - b.y || a.x - b.x);
  assert.deepEqual(
    read.map(([id]) => id),
    ids,
  );
});

test("a placed card keeps its place, and the others make way", () => {
  const boxes = arrange(viewOf(["a>b>c"], { a: [500, 300], b: [510, 310] }));
  assert.deepEqual([box(boxes, "a").x, box(boxes, "a").y, box(boxes, "b").x], [500, 300, 510]);
  assert.ok(box(boxes, "c").x > box(boxes, "b").x);
  assertApart(boxes);
});

const routed = (view: PlanView) => new Routes(view, arrange(view));

test("an edge goes round a card that is in its way", () => {
  const view = viewOf(["a>c", "b"], { a: [0, 0], b: [300, 0], c: [600, 0] });
  const level = routed(view).courseOf(0)?.corners?.[1]?.[1] ?? assert.fail("it is a plain curve");
  assert.ok(level < 0 || level > box(arrange(view), "b").height);
});

test("an edge that a longer path implies is hidden, unless it is a route", () => {
  const view = viewOf(["a>b>c", "a>c", "a>c"]);
  Object.assign(view.edges[3] ?? {}, { kind: "route", rule: 0 });
  const routes = routed(view);
  assert.deepEqual(
    [0, 1, 2, 3].map((index) => routes.shows(index)),
    [true, true, false, true],
  );
  assert.ok(routes.courseOf(2)?.corners);
});

test("loops inside loops, over several rows, cross nothing", () => {
  const view = viewOf(["a>b>c>d>e>f>g>h>i>j", "d>c", "f>b", "i>g", "j>a"]);
  for (const edge of view.edges.slice(9)) edge.kind = "repeat";
  assert.ok(routed(view).tangle < TOLL.strangers);
  assert.ok(new Set([...arrange(view).values()].map(({ y }) => y)).size > 1);
});
