/** A run in words that need no knowledge of plans. */

import { asksModel, choiceOf, PLANNER_TURN, REVIEW, TURN } from "../agents/turns";
import { callsOf, cardAt, enter, type Plans, plannedFor } from "../model/children";
import { asText, count, duration, oneLine, quote } from "../model/format";
import { jsonOrText } from "../model/json";
import { isNode } from "../model/nodes";
import { ownersOf, prefixUnder, split } from "../model/paths";
import { type Card, cardTitle, type PlanView } from "../model/plan";
import { marksOf } from "../model/previews";
import { type Frame, type Run, type StepRecord, walk } from "../model/run";
import type { Active } from "./beats";

export interface Caption {
  title: string;
  sentence: string;
}

const QUOTE_LENGTH = 70;
const NAMED = 4;
const PLANNED_STEP = /#E\d+\W{0,3}=/g;
/** What a tool does while it runs and once it has, and the argument that is worth quoting. */
const DEEDS = new Map<string, [string, string, string?]>([
  ["llm", ["Asking the model", "The model has replied"]],
  ["classify", ["Asking the model to choose a label", "The model has chosen a label"]],
  ["solve", ["Writing the answer from the evidence", "The answer is written"]],
  ["search", ["Searching the web", "Searched the web", "query"]],
  ["wikipedia", ["Searching Wikipedia", "Searched Wikipedia", "query"]],
  ["retrieve", ["Searching the documents", "Searched the documents", "query"]],
  ["read", ["Reading the document", "The document is read"]],
  ["http", ["Calling a web service", "The web service has replied"]],
  ["text", ["Putting the text together", "The text is ready"]],
  ["calculator", ["Calculating", "The calculation is done"]],
  ["python", ["Running a short program", "The program has run"]],
  ["wait", ["Waiting", "The wait is over"]],
  ["ask", ["Asking a person", "A person has answered"]],
  ["plan", ["Running another plan", "The other plan has ended"]],
  ["agent", ["A model works on the task, and calls tools as it needs them", "The model has its answer"]],
  ["planner", ["A model plans the task, and plans on from what it finds", "The model has its answer"]],
  [PLANNER_TURN, ["The model plans the next steps, or answers", "The model has replied"]],
  [REVIEW, ["A person looks over the planned steps", "The planned steps may run"]],
  [TURN, ["The model decides what to do next", "The model has its answer"]],
]);

const list = new Intl.ListFormat("en");
const listed = (names: string[]) =>
  list.format(names.length > NAMED ? [...names.slice(0, NAMED - 1), `${names.length - NAMED + 1} more`] : names);
const cardOf = (view: PlanView, step: string) => view.cards.find((card) => card.id === step);
const ended = (words: string) => (/[.!?。！？…]$/.test(words) ? words : `${words}.`);

/** Words, as opposed to data: a list, an object, a row of numbers or an address. */
export const isSentence = (text: string) =>
  /\S\s+\S+\s+\S+\s+\S|[?？。]/.test(text) &&
  /\p{L}/u.test(text) &&
  !/^\s*(\w+:\/\/\S+|\[[^\]]*\]|\{[^}]*\})\s*$/.test(text) &&
  typeof jsonOrText(text) === "string";

const titled = (card: Card | undefined, id: string) => (card ? cardTitle(card) : id);
const titleOf = (view: PlanView, step: string) => titled(cardOf(view, step), step);

/** A step's name and lap. A child's follows those of its parents. */
export function titleAt(plans: Plans, run: Run, path: string, lap: number): string {
  const own = (at: string, ownLap: number, item = "") =>
    titled(cardAt(plans, run, at), split(at)[1]) + (ownLap > 1 ? `, lap ${ownLap}` : "") + (item && `, item ${item}`);
  let prefix = "";
  const owners = ownersOf(path).map(({ id, ...call }) => {
    const at = prefix + id;
    prefix = prefixUnder(at, call);
    return own(at, call.lap, call.item);
  });
  return [...owners, own(path, lap)].join(" › ");
}

export function captionOf(plans: Plans, run: Run | null, active: Active[]): Caption {
  const [first] = active;
  if (!first || !run) return ofTheRun(plans, run);
  const viewAt = (path: string) => enter(plans, run, split(path)[0]).view;
  if (active.length > 1) {
    const names = [...new Set(active.map(({ record, path }) => titleOf(viewAt(path), record.id)))];
    const sentence = names.length > 1 ? `${listed(names)} run side by side.` : `${names} runs for several items.`;
    return { title: `${active.length} steps at once`, sentence };
  }
  const { record, path } = first;
  const sentence = ofAStep(viewAt(path), record).filter(Boolean).join(" ");
  return { title: titleAt(plans, run, path, record.lap), sentence };
}

/** A plan that only runs a user's graph is told by that graph's nodes. */
function toldLevel(plans: Plans, run: Run | null): { view: PlanView; frame: Frame | null } {
  const [only, ...others] = plans.view.cards;
  if (!only?.is_graph || others.length) return { view: plans.view, frame: run };
  const calls = run ? callsOf(run, run, only.id) : [];
  const inside = plans.plans?.[calls[0]?.plan ?? plannedFor(plans, only.id)?.plan ?? ""];
  if (!inside || calls.length > 1 || (!calls.length && run?.state.status === "done"))
    return { view: plans.view, frame: run };
  return { view: inside, frame: calls[0]?.frame ?? null };
}

function ofTheRun(plans: Plans, run: Run | null): Caption {
  const { view, frame } = toldLevel(plans, run);
  const records = [...(frame?.records.values() ?? [])];
  const ran = new Set(records.flatMap(({ id, started }) => (started ? id : [])));
  const failed = records.find(({ status, to }) => status === "failed" && !to.length);
  switch (run?.state.status) {
    case "done": {
      const needed = ran.size < view.cards.length ? `${ran.size} of the ` : "";
      // A run that was slowed for watching took no time worth telling.
      const time = run.state.pace ? "" : ` and ${duration(run.state).replace("<", "under ")}`;
      const steps = `It took ${needed}${count(view.cards.length, "step")}${time}.`;
      const work = workOf(run);
      // A lone agent's or planner's work is its turns and calls.
      const sentence = [work && view.cards.length === 1 ? "" : steps, lapsOf(view, records), work]
        .filter(Boolean)
        .join(" ");
      return { title: "Here is the answer", sentence };
    }
    case "failed":
      return {
        title: "The run has failed",
        sentence: failed ? `${titleOf(view, failed.id)} failed, so there is no answer.` : "There is no answer.",
      };
    case "cancelled":
      return { title: "The run was stopped", sentence: "There is no answer." };
    case "interrupted":
      return { title: "The run was interrupted", sentence: "It has no answer until it is resumed." };
    default:
      return { title: `A plan of ${count(view.cards.length, "step")}`, sentence: plans.view.description };
  }
}

/** The steps that ran most often, if any ran twice. */
function lapsOf(view: PlanView, records: StepRecord[]): string {
  const times = new Map<string, number>();
  for (const { id, started } of records) if (started) times.set(id, (times.get(id) ?? 0) + 1);
  const most = Math.max(0, ...times.values());
  const names = [...times].flatMap(([id, laps]) => (laps === most ? quote(titleOf(view, id)) : []));
  return most > 1 ? `${listed(names)} ran ${most} times.` : "";
}

function workOf(run: Run): string {
  const added = walk(run).flatMap(({ record }) => (record.added && record.started ? record : []));
  const turns = added.filter(asksModel).length;
  const calls = added.filter((each) => !asksModel(each) && each.tool !== REVIEW && !isNode(each)).length;
  return turns ? `The model took ${count(turns, "turn")}${calls ? ` and made ${count(calls, "call")}` : ""}.` : "";
}

function ofAStep(view: PlanView, record: StepRecord): string[] {
  const card = cardOf(view, record.id);
  const purpose = card?.name && card.description ? ended(card.description) : "";
  const waits = Object.values(record.calls).flatMap((call) => call.wait ?? []);
  const spared = Object.values(record.calls).filter((call) => call.error).length;
  const choice = choiceOf(record);
  switch (record.status) {
    case "done":
      // A choice says enough by itself.
      if (choice)
        return [
          givenOf(record) ?? "",
          `The model asks for ${listed([...new Set(choice.calls.map(({ tool }) => tool))])}.`,
        ];
      if (record.tool === REVIEW && record.calls[""]?.approved)
        return [
          `A person has ${record.marks.includes("edited-args") ? "changed and " : ""}approved the planned steps.`,
        ];
      return [
        givenOf(record) ?? (record.rules.length > 1 ? "" : deedOf(card, record, true)),
        spared ? `${count(spared, "item")} failed, and it went on with the rest.` : "",
        record.calls[""]?.approved ? "A person had approved it." : "",
        routeOf(view, record),
      ];
    case "failed":
      if (record.added && !card?.node && record.to.length)
        return [`It failed: ${ended(oneLine(record.error))}`, "The model is told."];
      return [`It failed: ${ended(oneLine(record.error))}`, record.to.length ? onwards(view, record, "So") : ""];
    case "waiting":
      if (waits[0]?.question) return [`It waits for a person to answer ${quote(waits[0].question, 200)}.`];
      return [waits[0]?.kind === "approve" ? "It waits for a person's approval." : "It waits for a person."];
    case "paused":
      return [`The run is paused ${record.hold === "before" ? "before" : "after"} this step.`, purpose];
    default:
      return [purpose, givenOf(record) ?? deedOf(card, record, false)];
  }
}

/** A value that no tool gave is never told as if one had. */
function givenOf({ marks }: StepRecord): string | null {
  if (marks.includes("sample")) return "Sample data stands in for this step.";
  if (marks.includes("pinned")) return "A pinned value stands in for this step.";
  if (marks.includes("edited")) return "A person typed this step's output.";
  return marks.includes("reused") ? "Its output is kept from an earlier run." : null;
}

function deedOf(card: Card | undefined, { args, tool, output }: StepRecord, isDone: boolean): string {
  const planned =
    isDone && tool === PLANNER_TURN && !marksOf(output).length ? asText(output).match(PLANNED_STEP)?.length : 0;
  if (planned) return `The model has planned ${count(planned, "step")}.`;
  if (card?.node) return isDone ? `${card.name || card.id} has run.` : `Running ${card.name || card.id}…`;
  const known = card?.origin === "built-in" ? DEEDS.get(tool) : undefined;
  const [doing, done, argument] = known ?? [`Running ${tool}`, `${tool} has run`];
  const subject = argument && Object.entries(args ?? {}).find(([name]) => name === argument)?.[1];
  const about = Array.isArray(args)
    ? ` for ${count(args.length, "item")}`
    : subject
      ? ` for ${quote(subject, QUOTE_LENGTH)}`
      : "";
  return `${isDone ? done : doing}${about}${isDone ? "." : "…"}`;
}

function routeOf(view: PlanView, record: StepRecord): string {
  const verdict = record.rules[record.rule ?? -1];
  if (!verdict) return "";
  if (record.marks.includes("forced")) return onwards(view, record, "A person chose the route, so");
  if (verdict.when !== null) return onwards(view, record, `${verdict.reason ?? "A rule singles out what it gave"}, so`);
  if (record.rules.some((each) => each.spent)) return onwards(view, record, "It has tried often enough, so");
  return onwards(view, record, record.rule ? "No rule singles out what it gave, so" : "Now");
}

function onwards(view: PlanView, record: StepRecord, lead: string): string {
  const next = record.to.filter((step) => step !== "END").map((step) => quote(titleOf(view, step)));
  if (!next.length) return `${lead} this path ends.`;
  const isRetry = view.edges.some(
    ({ source, target, kind, back }) => back && kind === "error" && source === record.id && record.to.includes(target),
  );
  const isBack = record.status === "failed" ? isRetry : record.rules[record.rule ?? -1]?.repeat;
  return `${lead} the run goes ${isBack ? "back" : "on"} to ${listed(next)}.`;
}
