/** The browser folds `folding.json` as it says. `tests/run/test_folding.py` holds Python to the same file. */

import assert from "node:assert/strict";
import { test } from "node:test";
import fixture from "../../tests/run/folding.json";
import { blankRun, fold, type Run, totalUsage, walk } from "../src/model/run";
import { numbered, runOf, SETUP, step } from "./support";

const summary = (run: Run) => ({
  state: run.state,
  plans: Object.fromEntries(run.plans),
  usage: totalUsage(run),
  walk: walk(run).map(({ frame, record, path }) => ({ path, latest: frame.latest.get(record.id) === record, record })),
});

for (const { name, events, state, plans, usage, walk: walked } of fixture.cases) {
  const expected = {
    state: { ...fixture.blank_state, ...state },
    plans,
    usage,
    walk: walked.map((each) => ({ ...each, record: { ...fixture.blank_record, ...each.record } })),
  };

  test(name, () => {
    const all = numbered(events);
    // Wherever a batch ends, and although the next repeats it. The earlier run is a replay's, and must not change.
    for (let cut = 0; cut <= all.length; cut++) {
      const earlier = fold(blankRun(SETUP), all.slice(0, cut));
      const before = structuredClone(earlier);
      assert.deepEqual(summary(fold(earlier, all)), expected);
      assert.deepEqual(earlier, before);
    }
  });
}

test("a record that no event touches keeps its identity", () => {
  const events = [step("a", { status: "done" }), step("b", { status: "running" })];
  const before = runOf(events);
  const after = fold(before, numbered([...events, step("b", { status: "done" })]));
  assert.equal(after.latest.get("a"), before.latest.get("a"));
  assert.notEqual(after.latest.get("b"), before.latest.get("b"));
  assert.equal(fold(after, after.events), after);
});
