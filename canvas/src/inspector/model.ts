/** How a form sends its changes to `studio/inspecting.py`. */

import { useRef, useState } from "react";
import type { Edit } from "../model/generated";
import type { Json } from "../model/plan";
import { toast } from "../studio/store";
import { request } from "../studio/transport";

export type Condition = Record<string, Json>;

export type Save<Value> = (value: Value) => Promise<unknown>;

/** An edit whose refusal is shown at its field. */
export const change = (edit: Edit) => request("edit", { edit });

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
