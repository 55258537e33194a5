/** What passes between the Studio and `engine/planboard/studio/`. */

import type { Json, Origin, PlanView } from "../model/plan";
import type { RunEvent, RunSetup, Stream } from "../model/run";

/** An operation of `plan/edits`. */
export type Edit = { op: string; [field: string]: unknown };

export interface Problem {
  code: string;
  message: string;
  step: string | null;
  path: (string | number)[];
  severity: "error" | "warning";
  line: number | null;
  fix: { label: string; edit: Edit } | null;
}

export interface Parameter {
  name: string;
  required: boolean;
  default: Json;
  description: string;
  schema: Record<string, Json>;
  filled: boolean;
}

export interface Tool {
  name: string;
  description: string;
  aliases: string[];
  origin: Origin;
  takes_others: boolean;
  parameters: Parameter[];
}

export interface Planning {
  task: string;
  status: "writing" | "review" | "failed";
  error: string | null;
  thinking: string;
}

/**
 * The parts of the view. Python sends each only when it has changed.
 * A module declares its own by augmenting this interface.
 */
export interface Parts {
  /** `name` is null for a stored run's own copy of its plan, and while the planner writes. Neither can be edited. */
  file: {
    name: string | null;
    /** The plan file that a stored run came from, if it is still there. */
    original?: string | null;
    version?: string;
    /** Rises each time that the plan is replaced from disk. */
    epoch?: number;
    status?: "saved" | "draft" | "conflict" | "unsaved";
    save_error?: string | null;
    can_undo?: boolean;
    can_redo?: boolean;
  };
  graph: PlanView;
  problems: Problem[];
  tools: Tool[];
  /** A sentence for each key or model that the plan needs and lacks. */
  setup: string[];
  /** How the plan differs from the shown run's copy, and the steps that differ. */
  changes: { any: boolean; steps: string[] };
  /** Each running step's reply so far. */
  streams: Record<string, Stream>;
  planning: Planning | null;
}

export interface Intention {
  seq: number;
  do: string;
  with: Record<string, unknown>;
}

export interface Mail {
  studio: string;
  client: string;
  tick: number;
  intentions: Intention[];
  /** It only asks for news, so its answer may wait until there is some. */
  is_poll: boolean;
  /** The version of each part that is here already. */
  have: Record<string, string>;
  run: { id: string; seq: number } | null;
  selected: string[];
}

export interface Update {
  /** Changes when another plan is opened, or the server starts anew. */
  studio: string;
  /** The sender of the mail that this answers. */
  client: string;
  tick: number;
  replies: { seq: number; value?: unknown; error?: string }[];
  parts: Partial<Parts>;
  versions: Record<string, string>;
  /** The events after `after`. */
  run: { setup: RunSetup | null; id: string; after: number; events: RunEvent[] } | null;
  /** Seconds until it is worth asking again; null when nothing is going on. */
  poll: number | null;
}
