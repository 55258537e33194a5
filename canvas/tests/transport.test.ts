import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import type { Mail, Update } from "../src/model/generated";
import { useStudio } from "../src/studio/store";
import { disconnect, edit, receive, request, send } from "../src/studio/transport";

let mails: Mail[] = [];
const last = () => mails.at(-1) ?? assert.fail("Nothing was sent.");
const asked = () => last().intentions.map((intention) => intention.do);

function answer(update: Partial<Update> = {}) {
  const { client = "", tick = 0 } = mails.at(-1) ?? {};
  const quiet = { replies: [], refusal: null, parts: {}, versions: {}, run: null, poll: null };
  receive({ studio: "one", client, tick, ...quiet, ...update }, (mail) => mails.push(mail));
}

const firstSeq = () => last().intentions[0]?.seq ?? assert.fail("Nothing was asked.");

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout"] });
  mails = [];
  answer();
});

afterEach(() => {
  disconnect();
  mock.timers.reset();
});

test("an intention is sent again until its reply has come", async () => {
  const copying = request("copy", { ids: ["a"] });
  mock.timers.tick(2000);
  assert.deepEqual([mails.length, last().intentions], [2, mails[0]?.intentions]);
  answer({ replies: [{ seq: firstSeq(), value: "steps: []" }] });
  assert.equal(await copying, "steps: []");
  mock.timers.tick(60_000);
  assert.equal(mails.length, 2);
});

test("one mail is under way at a time, and a refusal reaches only its sender", async () => {
  const [undoing, looking] = [request("undo"), request("look")];
  assert.deepEqual(asked(), ["undo"]);
  answer({ replies: [{ seq: firstSeq(), error: "Nothing was undone." }] });
  await assert.rejects(undoing, /Nothing was undone/);
  assert.deepEqual(asked(), ["look"]);
  answer({ replies: [{ seq: firstSeq(), value: null }] });
  assert.equal(await looking, null);
});

test("a mail that Python cannot read is not sent again", async () => {
  const looking = request("look");
  answer({ client: "", tick: 0, refusal: "The page's message is malformed.", poll: 0 });
  await assert.rejects(looking, /malformed/);
  mock.timers.tick(60_000);
  assert.deepEqual([mails.length, useStudio.getState().unconfirmed], [1, 0]);
  assert.match(useStudio.getState().toast?.message ?? "", /malformed/);
});

test("an intention never reaches another plan", async () => {
  const deleting = request("delete_plan");
  answer({ studio: "two", parts: { file: { name: "other" } } });
  await assert.rejects(deleting, /1 change could not be confirmed/);
  mock.timers.tick(60_000);
  assert.equal(mails.length, 1);
});

test("after a restart, an intention is sent again with the text that it was meant for", async () => {
  const plan = (text: string) => ({ file: { name: "kept", epoch: 0 }, text: { text, readable: true, names: [] } });
  answer({ parts: plan("shown") });
  const tidying = edit({ op: "tidy" });
  assert.equal(last().intentions[0]?.seen, 0);
  answer({ studio: "restarted", client: "", tick: 0, parts: plan("pulled") });
  assert.deepEqual([last().studio, last().intentions[0]?.seen], ["restarted", "shown"]);
  answer({ studio: "restarted", replies: [{ seq: firstSeq(), value: { added: [] } }] });
  assert.deepEqual(await tidying, { added: [] });
});

test("an edit's notice offers Undo only until the next change", async () => {
  const tidying = edit({ op: "tidy" });
  const value = { added: [], notices: ["Switched off: #E2."] };
  answer({ replies: [{ seq: firstSeq(), value }], parts: { file: { name: "kept", version: "first" } } });
  await tidying;
  assert.equal(useStudio.getState().toast?.action?.label, "Undo");
  answer({ parts: { file: { name: "kept", version: "second" } } });
  assert.equal(useStudio.getState().toast, null);
});

/** Never called: the type check fails if it lets any of these through. */
export async function mistakes() {
  // @ts-expect-error: no such intention
  send("rename_step");
  // @ts-expect-error: its fields are required
  send("rename");
  // @ts-expect-error: no such field
  send("rename", { name: "a", to: "b", force: true });
  // @ts-expect-error: not a form that is exported
  send("export", { form: "pdf" });
  // @ts-expect-error: an edit lacks a field
  edit({ op: "connect", source: "a", target: "b" });
  // @ts-expect-error: the reply has no such field
  (await request("download")).html;
}
