import type { Parts as Generated, Stream } from "../model/generated";

export type { Mail, Update } from "../model/generated";

/** The parts whose functions in Python do not yet say what they return are declared where they are used. */
export interface Parts
  extends Omit<Generated, "debug" | "trial" | "waits" | "left_waiting" | "sources" | "setup" | "changes" | "streams"> {
  setup: string[];
  changes: { any: boolean; steps: string[] };
  streams: Record<string, Stream>;
}
