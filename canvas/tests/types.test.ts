import assert from "node:assert/strict";
import { test } from "node:test";
import { converted, inferred, readAs, TYPES, type Type } from "../src/inspector/types";

const ANY = Object.keys(TYPES) as Type[];

test("typed text is what it plainly is, among the types that a field takes", () => {
  const read = (texts: string[], allowed = ANY) => texts.map((text) => inferred(text, allowed));
  assert.deepEqual(read(["5", '["Rome"]', "true", '{"a": 1}']), [5, ["Rome"], true, { a: 1 }]);
  const texts = ["007", "12E3", "5 apples", '"quoted"', "null", "[draft]"];
  assert.deepEqual(read(texts), texts);
  assert.deepEqual(read(["5"], ["string"]), ["5"]);
});

test("a value changes its type, or says why it cannot", () => {
  assert.deepEqual([converted(5, "string"), converted("５", "number"), converted(5, "array")], ["5", 5, [5]]);
  assert.deepEqual([readAs("array", "Rome，Oslo"), readAs("array", "['Rome']")], [["Rome", "Oslo"], ["Rome"]]);
  assert.equal(readAs("boolean", "Yes"), true);
  assert.throws(() => readAs("number", "five"), /cannot be read as number/);
});
