/** ReWOO text that the plan could not take. It waits in the browser until it is mended or discarded. */

import type { Problem } from "../model/generated";

export interface Refused {
  text: string;
  problems: Problem[];
  /** The plan's text when this was typed. */
  over: string;
}

const key = (plan: string | null) => `planboard.rewoo.${plan}`;

export const readRefused = (plan: string | null): Refused | null =>
  JSON.parse(localStorage.getItem(key(plan)) ?? "null");

export function keepRefused(plan: string | null, refused: Refused | null) {
  if (refused) localStorage.setItem(key(plan), JSON.stringify(refused));
  else localStorage.removeItem(key(plan));
}
