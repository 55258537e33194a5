/** Which plan the person had before them. Each intention carries it, and Python holds the intention to that plan. */

export interface Seen {
  server: string;
  epoch: number;
  /** The last text of that epoch. A new server knows nothing of the old one's epochs, so it is given this. */
  text: string;
}

let shown: Seen = { server: "", epoch: 0, text: "" };
let acting: Seen | null = null;
let held: Seen | null = null;

export const shownPlan = () => shown;

export function noteShown(plan: Seen) {
  if (plan.server === shown.server && plan.epoch === shown.epoch) shown.text = plan.text;
  else shown = plan;
}

/** For an intention that is made now. */
export const seenPlan = () => acting ?? held ?? shown;

/** What `act` asks for at once is meant for that plan, such as the one that typing began in. */
export function asSeen<Value>(plan: Seen, act: () => Value): Value {
  const outer = acting;
  acting = plan;
  try {
    return act();
  } finally {
    acting = outer;
  }
}

/** While a menu or a question is open, intentions are meant for the plan that it was opened on. */
export function holdSeen(plan: Seen | null) {
  held = plan;
}

/** A plan that is known only by its text. */
export const seenAsText = (text: string): Seen => ({ server: "", epoch: 0, text });
