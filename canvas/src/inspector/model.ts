/** What `studio/inspecting.py` sends, and how a form sends its changes back. */

import { useRef, useState } from "react";
import type { Json } from "../model/plan";
import type { Edit } from "../studio/protocol";
import { toast } from "../studio/store";
import { request } from "../studio/transport";
import type { Offer } from "../text/references";
import { seenEpoch } from "../text/useDraft";

export type Condition = Record<string, Json>;

export interface Rule {
  when: Condition | null;
  to: string[];
  repeat: number | null;
}

export interface Step {
  id: string;
  tool: string;
  name: string;
  description: string;
  output: string;
  args: Json;
  /** The arguments by name; null if they cannot be matched with the tool's parameters. */
  named: Record<string, Json> | null;
  /** Whether `args` is one reference that fills the parameters by name, should it give a mapping. */
  may_spread: boolean;
  depends_on: string[];
  save_as: string | null;
  rules: Rule[];
  join: "all" | "any";
  accept: Condition | null;
  retries: number;
  timeout: Json;
  on_error: string[];
  approve: boolean;
  for_each: string | null;
  /** Outputs that its arguments promise, such as a classifier's labels. */
  outputs: string[];
}

declare module "../studio/protocol" {
  interface Parts {
    /** With no step, the offers are those for the plan's result. */
    inspected: { step: Step | null; offers: Offer[] };
    settings: { name: string; description: string; inputs: { name: string; default: Json }[]; result: Json };
  }
}

export type Save<Value> = (value: Value) => Promise<unknown>;

/** An edit whose refusal is shown at its field. */
export const change = (edit: Edit) => request("edit", { edit, epoch: seenEpoch() });

/** For a control that has no room of its own for a refusal. */
export const report = (saving: Promise<unknown>) => saving.catch((error: Error) => toast(error.message, "bad"));

/** The value as last changed here, until the server has answered. So a second change builds on the first. */
export function useAhead<Value>(saved: Value, save: Save<Value>): [Value, Save<Value>] {
  const [ahead, setAhead] = useState<{ value: Value } | null>(null);
  const waiting = useRef(0);
  function saveAhead(value: Value) {
    setAhead({ value });
    waiting.current++;
    return save(value).finally(() => --waiting.current || setAhead(null));
  }
  return [ahead ? ahead.value : saved, saveAhead];
}
