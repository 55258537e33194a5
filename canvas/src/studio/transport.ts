/**
 * The line to Python. Streamlit may drop or repeat a component's value, so each intention is numbered, and stays in
 * the outbox until its reply has come. All of this lives in the module, and so outlasts a remount.
 */

import { editableView } from "../model/children";
import { count } from "../model/format";
import type { Edit, Edited, ExposureView, Intention, Intentions, Mail, Update } from "../model/generated";
import { split } from "../model/paths";
import { edgeId, INPUTS, type Json } from "../model/plan";
import { blankRun, fold, type Run } from "../model/run";
import { share } from "../model/share";
import { askConsent, withdrawQuestion } from "./consent";
import { noteShown, type Seen, seenPlan } from "./seen";
import { type Selection, toast, useStudio } from "./store";

const RESEND_MS = 2000;
const RESENDS_UNTIL_OFFLINE = 3;

type Name = keyof Intentions;
export type Fields<Of extends Name> = Intentions[Of]["fields"];
type Reply<Of extends Name> = Intentions[Of]["reply"];
/** The fields may be left out if none is required. */
type Given<Of extends Name> = Record<never, never> extends Fields<Of> ? [fields?: Fields<Of>] : [fields: Fields<Of>];

/** The intention was refused only because the plan had changed elsewhere. The canvas shows that change now. */
export class Behind extends Error {}

interface Asked extends Pick<Intention, "do" | "with"> {
  seen: Seen;
}

interface Letter extends Asked {
  seq: number;
  resolve: (value: Json) => void;
  reject: (error: Error) => void;
}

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

function enqueue(intention: Asked): Promise<Json> {
  return new Promise((resolve, reject) => {
    outbox.push({ ...intention, seq: ++seq, resolve, reject });
    useStudio.setState({ unconfirmed: outbox.length });
    refresh();
  });
}

/** Calls a handler in Python and gives what it returns. It is rejected with the sentence of a PlanboardError. */
export function request<Of extends Name>(name: Of, ...[fields]: Given<Of>) {
  return enqueue({ do: name, with: (fields ?? {}) as Intention["with"], seen: seenPlan() }) as Promise<Reply<Of>>;
}

/** As `request`, but a refusal is shown to the person, and gives undefined. */
export function send<Of extends Name>(name: Of, ...fields: Given<Of>): Promise<Reply<Of> | undefined> {
  return request(name, ...fields).catch((error: Error) => void toast(error.message, "bad"));
}

/** Makes one undoable change to the plan, and gives the ids of the steps that it added. */
export const edit = (change: Edit) => send("edit", { edit: change });

export async function undo() {
  if (useStudio.getState().toast?.action?.act === undo) useStudio.setState({ toast: null });
  if (!(await send("undo"))) return;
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
    intentions: outbox.map(({ resolve, reject, seen, ...intention }) => ({
      ...intention,
      seen: seen.server === studio ? seen.epoch : seen.text,
    })),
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

export const isConnected = () => post !== null;

export function receive(update: Update, postMail: (mail: Mail) => void) {
  const isAfresh = !post || update.studio !== studio;
  const replies = new Map(update.client === client ? update.replies.map((reply) => [reply.seq, reply]) : []);
  const sent = outbox;
  outbox = outbox.filter((letter) => !replies.has(letter.seq));
  post = postMail;
  resends = 0;
  have = { ...have, ...update.versions };
  if (update.studio !== studio) begin(update);
  show(update);
  for (const letter of sent) {
    const reply = replies.get(letter.seq);
    if (reply) settle(letter, reply);
  }
  if (update.refusal) return giveUp(update.refusal);
  answered = isAfresh ? tick : Math.max(answered, update.tick);
  if (answered < tick) return;
  clearTimeout(timer);
  if (moreToSay || outbox.length || (isAfresh && useStudio.getState().selection.steps.length)) mail();
  else if (update.poll !== null) timer = setTimeout(() => mail(true), update.poll * 1000);
}

function settle(letter: Letter, reply: Update["replies"][number]) {
  if ("value" in reply) {
    const { notices } = (reply.value ?? {}) as Partial<Edited>;
    if (notices?.length) toast(notices.join(" "), "warn", { label: "Undo", act: undo });
    letter.resolve(reply.value);
  } else if (reply.question) sendIfAllowed(letter, reply.question, reply.error).then(letter.resolve, letter.reject);
  else letter.reject(reply.is_behind ? new Behind(reply.error) : new Error(reply.error));
}

/** Python could not read the mail, and would read it no better a second time. */
function giveUp(refusal: string) {
  clearTimeout(timer);
  answered = tick;
  for (const letter of outbox.splice(0)) letter.reject(new Error(refusal));
  useStudio.setState({ unconfirmed: 0 });
  toast(refusal, "bad");
}

async function sendIfAllowed(intention: Asked, shown: ExposureView, refusal: string) {
  if (!(await askConsent(shown))) throw new Error(refusal);
  await request("allow", { shown });
  return enqueue(intention);
}

/** Meets a new Studio on the server. What is in the outbox is sent again if that has the same plan or run open. */
function begin({ studio: token, parts, run: feed }: Update) {
  const { opened, pace, parts: known, run } = useStudio.getState();
  studio = token;
  const name = parts.file?.name;
  if (name ? name === known.file?.name : !known.file?.name && run && run.setup.id === feed?.id) return;
  useStudio.setState({ ...useStudio.getInitialState(), opened: opened + 1, pace, parts }, true);
  withdrawQuestion();
  const lost = new Error(`${count(outbox.length, "change")} could not be confirmed. Check the plan.`);
  for (const letter of outbox.splice(0)) letter.reject(lost);
}

function show(update: Update) {
  useStudio.setState((state) => {
    const parts = share(state.parts, { ...state.parts, ...update.parts });
    noteShown({ server: studio, epoch: parts.file?.epoch ?? 0, text: parts.text?.text ?? "" });
    const run = followRun(state.run, update.run);
    const next = { parts, run, unconfirmed: outbox.length, offline: false };
    // A message's Undo or Redo is for the change that it tells of, and would now take back another.
    const act = state.toast?.action?.act;
    if (parts.file?.version !== state.parts.file?.version && (act === undo || act === redo))
      Object.assign(next, { toast: null });
    if (parts.graph !== state.parts.graph || parts.inner !== state.parts.inner) {
      Object.assign(next, {
        refusal: null,
        selection: share(state.selection, remaining(state.selection, parts)),
      });
    }
    if (run?.setup.id === state.run?.setup.id) return next;
    const selection = { ...remaining(state.selection, parts), lap: null };
    const inputs = run ? inputsOf(run, parts) : state.inputs;
    return { ...next, replay: null, selection, inputs, ranWith: run?.setup.inputs ?? {} };
  });
}

/** The selection less what the plan no longer has. */
function remaining({ steps, edge, lap }: Selection, { graph, inner }: Update["parts"]): Selection {
  const viewOf = (name: string) => graph && editableView({ view: graph, ...inner }, split(name)[0]);
  // A child from another file, such as `each/ask`, stays while its parent does.
  const stays = (name: string): boolean => {
    const [view, [under, id]] = [viewOf(name), split(name)];
    return view
      ? id === INPUTS || view.cards.some((card) => card.id === id)
      : under !== "" && stays(under.slice(0, -1));
  };
  const own = edge && edgeId({ ...edge, source: split(edge.source)[1], target: split(edge.target)[1] });
  const hasEdge = edge && (viewOf(edge.target)?.edges.some((each) => edgeId(each) === own) ?? stays(edge.target));
  return { steps: steps.filter(stays), edge: hasEdge ? edge : null, lap };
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
