/** An agent's turns, read from its children's records. It mirrors `tools/agents/conversation.py`. */

import { unmarked } from "../evidence/unmarked";
import { asText, inputLine, oneLine } from "../model/format";
import { asMapping } from "../model/json";
import type { Json } from "../model/plan";
import type { Frame, StepRecord } from "../model/run";

export const TURN = "agent_turn";

/** An entry of a step's `tools`. It mirrors `plan/offered.py`. */
export const offeredName = (tool: Json) => (asMapping(tool).plan ? `plan:${asMapping(tool).plan}` : asText(tool));

export const isTurn = (step: { tool: string } | null | undefined) => step?.tool === TURN;

export const PLANNER_TURN = "planner_turn";
export const REVIEW = "planner_review";

/** Whether the step is a turn of an agent or of a planner. */
export const asksModel = (step: { tool: string } | null | undefined) => isTurn(step) || step?.tool === PLANNER_TURN;

/** A turn and a review are of tools that no plan can name. */
export const toolLabel = (tool: string) => (asksModel({ tool }) ? "model" : tool === REVIEW ? "review" : tool);

const WRITERS = new Set(["read", "retrieve", "llm", "solve", "agent", "planner", TURN, PLANNER_TURN]);

/** A step's output for a place that shows plain text: a model's or a document's words lose Markdown's marks. */
export function excerptOf({ tool, output }: StepRecord): Json {
  return typeof output === "string" && WRITERS.has(tool) ? unmarked(output) : output;
}

export interface Choice {
  /** What the model said beside its calls. */
  text: string;
  calls: { tool: string; args: Json }[];
}

/** The calls that a turn asked for. Null for an answer, and for any other step. */
export function choiceOf({ tool, output }: StepRecord): Choice | null {
  const { text = "", calls, ...others } = asMapping(output);
  if (tool !== TURN || !Array.isArray(calls) || !calls.length || Object.keys(others).length) return null;
  const asked = calls.map(asMapping).map(({ tool = "…", args = {} }) => ({ tool: asText(tool), args }));
  return { text: asText(text ?? ""), calls: asked };
}

export const callLine = ({ tool, args }: Choice["calls"][number]) => `${tool}(${inputLine(args)})`;

/** A step's output on one line. */
export function outputLine(record: StepRecord): string {
  const choice = choiceOf(record);
  if (!choice) return oneLine(excerptOf(record));
  return oneLine(choice.text || `Calls ${[...new Set(choice.calls.map(({ tool }) => tool))].join(", ")}`);
}

/** The steps that were added because of this one. */
export const ledTo = ({ records }: Frame, { id, lap }: StepRecord) =>
  [...records.values()].filter(({ added }) => added?.after.some((key) => key[0] === id && key[1] === lap));

/** The turn that asked for a call. */
export function askerOf({ latest }: Frame, { added, tool }: StepRecord): StepRecord | undefined {
  const asker = latest.get(added?.after[0]?.[0] ?? "");
  return tool !== TURN && isTurn(asker) ? asker : undefined;
}

export const reasoningOf = ({ calls }: StepRecord) => calls[""]?.attempts?.at(-1)?.exchanges?.at(-1)?.reasoning;
