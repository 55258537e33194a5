import assert from "node:assert/strict";
import { test } from "node:test";
import type { Box, Boxes } from "../src/graph/geometry";
import { arrange } from "../src/graph/layout";
import { laneOf } from "../src/graph/routing";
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

test("a placed card keeps its place, and the others make way", () => {
  const boxes = arrange(viewOf(["a>b>c"], { a: [500, 300], b: [510, 310] }));
  assert.deepEqual([box(boxes, "a").x, box(boxes, "a").y, box(boxes, "b").x], [500, 300, 510]);
  assert.ok(box(boxes, "c").x > box(boxes, "b").x);
  assertApart(boxes);
});

test("an edge goes round a card that is in its way", () => {
  const view = viewOf(["a>b>c", "a>c"], { a: [0, 0], b: [300, 0], c: [600, 0] });
  const boxes = arrange(view);
  const [toNext, , past] = view.edges.map((edge) => laneOf(edge, boxes));
  assert.equal(toNext, null);
  assert.ok(typeof past === "number" && (past < 0 || past > box(boxes, "b").height));
});
