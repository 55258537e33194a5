import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../src/model/json";
import {
  fieldsOf,
  isBuildable,
  kindOf,
  type Schema,
  withKind,
  withNewField,
  withoutField,
  withRequired,
} from "../src/prompts/schema";

const WRITTEN: Schema = {
  type: "object",
  additionalProperties: false,
  required: ["score", "advice"],
  properties: { score: { type: "integer", minimum: 0 } },
};

test("a schema that fields would misstate is left to JSON", () => {
  const fields: Json[] = [{ anyOf: [] }, { $ref: "#/$defs/a" }, { type: ["string", "null"] }, { enum: [1, 2] }, true];
  const others: Json[] = ["#schema", { type: "boolean" }, ...fields.map((a) => ({ properties: { a } }))];
  assert.deepEqual(others.filter(isBuildable), []);
  assert.ok([null, WRITTEN, { type: "array", items: WRITTEN }].every(isBuildable));
});

test("a change keeps the keywords that it is not about", () => {
  assert.deepEqual(withoutField(withNewField(WRITTEN, "__proto__"), "__proto__"), WRITTEN);
  assert.deepEqual(withKind(withKind(WRITTEN, "array"), "object"), WRITTEN);
  assert.throws(() => withNewField(WRITTEN, "advice"), /already a field/);
});

test("a name that is only required stays a field when it no longer is", () => {
  const fields = fieldsOf(withRequired(WRITTEN, "advice", false));
  assert.deepEqual(
    fields.map(({ name, required }) => [name, required]),
    [
      ["score", true],
      ["advice", false],
    ],
  );
});

test("a choice is one before it has any words", () => {
  assert.equal(kindOf(withKind({ type: "string" }, "choice")), "choice");
  assert.ok(isBuildable({ properties: { mood: withKind({}, "choice") } }));
});
