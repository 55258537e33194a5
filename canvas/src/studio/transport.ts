/**
 * The line to Python. Streamlit may drop or repeat a component's value, so each intention is numbered, and stays in
 * the outbox until its reply has come. All of this lives in the module, and so outlasts a remount.
 */

import { count } from "../model/format";
import { edgeId, INPUTS, type PlanView } from "../model/plan";
import { blankRun, fold, type Run } from "../model/run";
import { share } from "../model/share";
import { askConsent, type Question, withdrawQuestion } from "./consent";
import type { Edit, Intention, Mail, Update } from "./protocol";
import { type Selection, toast, useStudio } from "./store";

const RESEND_MS = 2000;
const RESENDS_UNTIL_OFFLINE = 3;

interface Letter extends Intention {
  resolve: (value: never) => void;
  reject: (error: Error) => void;
}

/** With a `question`, the intention would start a plan from outside, and the person must allow that first. */
type Answer = { value?: unknown; error?: string; question?: Question };

const client = crypto.getRandomValues(new Uint32Array(2)).join("-");
let post: ((mail: Mail) => void) | null = null;
let studio = "";
let have: Record<string, string> = {};
let outbox: Letter[] = [];
let seq = 0;
let tick = 0;
let answered = 0;
let resends = 0;
let moreToSay = false;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Calls a handler in Python and gives what it returns. It is rejected with the sentence of a PlanboardError. */
export function request<Reply = null>(name: string, fields: Record<string, unknown> = {}): Promise<Reply> {
  return new Promise((resolve, reject) => {
    outbox.push({ seq: ++seq, do: name, with: fields, resolve, reject });
    useStudio.setState({ unconfirmed: outbox.length });
    refresh();
  });
}

/** As `request`, but a refusal is shown to the person, and gives undefined. */
export function send<Reply = null>(name: string, fields: Record<string, unknown> = {}): Promise<Reply | undefined> {
  return request<Reply>(name, fields).catch((error: Error) => void toast(error.message, "bad"));
}

/** Makes one undoable change to the plan, and gives the ids of the steps that it added. */
export const edit = (change: Edit) => send<{ added: string[] }>("edit", editFields(change));

const shownEpoch = () => useStudio.getState().parts.file?.epoch;

/** With the epoch, an edit of a plan that has since changed on disk becomes a conflict for the person to settle. */
export const editFields = (change: Edit) => ({ edit: change, epoch: shownEpoch() });

export async function undo() {
  if (!(await send<boolean>("undo", { epoch: shownEpoch() }))) return;
  toast("That took back a change made in another tab or program.", "warn", { label: "Redo", act: redo });
}

export const redo = () => send("redo");

/** Asks Python for what is new. One mail is under way at a time, so a slow server is never flooded. */
export function refresh() {
  if (answered < tick) moreToSay = true;
  else mail();
}

function mail(isPoll = false) {
  clearTimeout(timer);
  if (!post) return;
  const { run, selection } = useStudio.getState();
  moreToSay = false;
  post({
    studio,
    client,
    tick: ++tick,
    intentions: outbox.map(({ resolve, reject, ...intention }) => intention),
    is_poll: isPoll,
    have,
    run: run && { id: run.setup.id, seq: lastSeq(run) },
    selected: selection.steps,
  });
  timer = setTimeout(() => {
    useStudio.setState({ offline: ++resends >= RESENDS_UNTIL_OFFLINE });
    mail();
  }, RESEND_MS);
}

const lastSeq = (run: Run) => run.events.at(-1)?.seq ?? 0;

export function disconnect() {
  post = null;
  clearTimeout(timer);
}

/** Changes when the server has started anew, and its epochs with it. */
export const serverToken = () => studio;

export const isConnected = () => post !== null;

export function receive(update: Update, postMail: (mail: Mail) => void) {
  const isAfresh = !post || update.studio !== studio;
  const replies = new Map(update.client === client ? update.replies.map((reply) => [reply.seq, reply]) : []);
  const settled = outbox.filter((letter) => replies.has(letter.seq));
  outbox = outbox.filter((letter) => !replies.has(letter.seq));
  post = postMail;
  resends = 0;
  have = { ...have, ...update.versions };
  if (update.studio !== studio) begin(update);
  show(update);
  for (const letter of settled) {
    const { value, error, question }: Answer = replies.get(letter.seq) ?? {};
    if (error === undefined) letter.resolve(value as never);
    else if (question) sendIfAllowed(letter, question, error).then(letter.resolve, letter.reject);
    else letter.reject(new Error(error));
  }
  answered = isAfresh ? tick : Math.max(answered, update.tick);
  if (answered < tick) return;
  clearTimeout(timer);
  if (moreToSay || outbox.length || (isAfresh && useStudio.getState().selection.steps.length)) mail();
  else if (update.poll !== null) timer = setTimeout(() => mail(true), update.poll * 1000);
}

async function sendIfAllowed(intention: Intention, shown: Question, refusal: string) {
  if (!(await askConsent(shown))) throw new Error(refusal);
  await request("allow", { shown });
  return request<never>(intention.do, intention.with);
}

/** Meets a new Studio on the server. What is in the outbox is sent again only if the plan is as it was left. */
function begin({ studio: token, parts }: Update) {
  const { opened, pace, parts: known } = useStudio.getState();
  studio = token;
  if (known.file?.name && known.file.version === parts.file?.version) return;
  if (!known.file?.name || known.file.name !== parts.file?.name) {
    useStudio.setState({ ...useStudio.getInitialState(), opened: opened + 1, pace, parts }, true);
  }
  withdrawQuestion();
  const lost = new Error(`${count(outbox.length, "change")} could not be confirmed. Check the plan.`);
  for (const letter of outbox.splice(0)) letter.reject(lost);
}

function show(update: Update) {
  useStudio.setState((state) => {
    const parts = share(state.parts, { ...state.parts, ...update.parts });
    const run = followRun(state.run, update.run);
    const next = { parts, run, unconfirmed: outbox.length, offline: false };
    if (parts.graph !== state.parts.graph) {
      Object.assign(next, {
        refusal: null,
        selection: share(state.selection, remaining(state.selection, parts.graph)),
      });
    }
    if (run?.setup.id === state.run?.setup.id) return next;
    const selection = { ...remaining(state.selection, parts.graph), lap: null };
    const inputs = run ? inputsOf(run, parts) : state.inputs;
    return { ...next, replay: null, selection, inputs, ranWith: run?.setup.inputs ?? {} };
  });
}

/** The selection less what the plan no longer has. */
function remaining({ steps, edge, lap }: Selection, view: PlanView | undefined): Selection {
  const ids = new Set([INPUTS, ...(view?.cards.map((card) => card.id) ?? [])]);
  const hasEdge = edge && view?.edges.some((each) => edgeId(each) === edgeId(edge));
  return { steps: steps.filter((id) => ids.has(id)), edge: hasEdge ? edge : null, lap };
}

function followRun(run: Run | null, feed: Update["run"]): Run | null {
  if (!feed) return null;
  if (run?.setup.id === feed.id) return feed.after <= lastSeq(run) ? fold(run, feed.events) : run;
  return feed.setup && fold(blankRun(feed.setup), feed.events);
}

/** A run's inputs, where they are not the defaults. */
function inputsOf(run: Run, { graph }: Update["parts"]): Record<string, string> {
  const defaults = new Map(graph?.inputs.map((input) => [input.name, input.text]));
  return Object.fromEntries(Object.entries(run.setup.inputs).filter(([name, text]) => text !== defaults.get(name)));
}

useStudio.subscribe((state, before) => {
  if (state.selection.steps.join() !== before.selection.steps.join()) queueMicrotask(refresh);
});
// The file may have been changed in another window.
addEventListener("focus", refresh);
