/** What a run records of each rule of a step. It mirrors `runtime/verdicts.py`, which works all of it out. */

import type { Json } from "./plan";

export interface RuleFix {
  label: string;
  when: Json;
  words: string;
}

export interface Verdict {
  when: Json;
  to: string | string[];
  held: boolean | null;
  words?: string;
  filled?: Json;
  filled_words?: string;
  /** Why it held, as the start of a sentence. */
  reason?: string;
  /** The value that `of` named, quoted and cut short. */
  tested?: string;
  miss?: { sentence: string; fix?: RuleFix };
  repeat?: number;
  spent?: boolean;
}
