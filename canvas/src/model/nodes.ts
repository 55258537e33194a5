/** The nodes of a user's LangGraph graph. It mirrors `plan/nodes.py`. */

import type { StepRecord } from "./generated";

export const isNode = (record: StepRecord | undefined) => record?.tool === "graph node";

/** The indexes of the rules taken. A step takes one, and a node may take several. */
export function rulesTaken(record: StepRecord): number[] {
  const own = record.rule === null ? [] : [record.rule];
  if (!isNode(record)) return own;
  return [...new Set([...own, ...record.rules.flatMap(({ held }, at) => (held ? at : []))])];
}
