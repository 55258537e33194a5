/** Generated from the Python types by `make types`. Do not edit. */

import type {Json} from "./json";

export type Generated =
  | Added
  | AnswerWait
  | ArgumentPreview
  | Asked
  | AttachmentRow
  | Attempt
  | BinaryFile
  | Breakpoint
  | Budget
  | Call
  | CallEvent
  | Card
  | CarriedOut
  | CasesPreview
  | ChangedParts
  | ChatSettings
  | ChatView
  | Citation
  | CodeProblem
  | Command
  | ConflictView
  | ContactView
  | Control
  | CopiedLink
  | DebugView
  | Declined
  | Drafted
  | Drawing
  | Edge
  | EdgeView
  | Edit
  | Edited
  | Event
  | Exchange
  | ExposureView
  | File
  | FileView
  | FilledArgument
  | FilledPiece
  | Fix
  | ForceRule
  | Fragment
  | GraphClick
  | GroupView
  | Hold
  | Hunk
  | InnerCall
  | InnerView
  | Input
  | InputDefault
  | Inspected
  | Intention
  | Intentions
  | Key
  | LeftWaiting
  | LinePair
  | ListedChat
  | Mail
  | Mark
  | ModelChoice
  | NearMiss
  | NodeRun
  | NodeView
  | Offerable
  | OmissionRow
  | OmissionView
  | OpenedSource
  | Origin
  | OutOfDate
  | Outlet
  | ParameterView
  | Parts
  | Pasted
  | PinView
  | PlanEvent
  | PlanSettings
  | PlanUse
  | PlanView
  | PlannedChildren
  | PlanningView
  | Port
  | Problem
  | ProposalView
  | ProposedChange
  | RemovedItem
  | ReportData
  | ReportFile
  | Rerouted
  | Resume
  | Retry
  | RoundView
  | Router
  | RuleFix
  | RuleView
  | RunData
  | RunEvent
  | RunFeed
  | RunSeen
  | RunSources
  | RunState
  | RunStatus
  | RunTo
  | SavedCase
  | SetArgs
  | SetBreakpoints
  | SetOutput
  | SetPace
  | SetupView
  | SourceReply
  | Spending
  | StateChange
  | StepEvent
  | StepOnce
  | StepRecord
  | StepStatus
  | StepView
  | StopView
  | Stream
  | Suggestion
  | TextFile
  | TextView
  | ToolFileView
  | ToolRenamed
  | ToolSaved
  | ToolText
  | ToolTrialView
  | ToolView
  | TrialView
  | TurnView
  | Typed
  | Update
  | Usage
  | ValueView
  | Verdict
  | VersionView
  | Wait
  | WaitView
  | WaitsView
  | Way;
export type ChangedParts = Partial<Parts>;
export type Command =
  Control | Resume | SetPace | SetBreakpoints | StepOnce | RunTo | SetArgs | SetOutput | ForceRule | Retry | AnswerWait;
export type Edit =
  | {
      op: "add_step";
      tool: string;
      position?: [number, number] | null;
      from?: Outlet | null;
    }
  | {
      op: "insert_step";
      tool: string;
      edge: Edge;
      position?: [number, number] | null;
    }
  | {
      op: "connect";
      source: string;
      port: ("output" | "route" | "error") | number;
      target: string;
    }
  | {
      op: "disconnect";
      edge: Edge;
    }
  | {
      op: "reconnect";
      edge: Edge;
      source?: string | null;
      port?: ("output" | "route" | "error") | number | null;
      target?: string | null;
    }
  | {
      op: "relabel";
      edge: Edge;
      label: string;
    }
  | {
      op: "move";
      positions: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        [k: string]: [number, number];
      };
    }
  | {
      op: "tidy";
    }
  | {
      op: "set_step";
      step: string;
      key: string;
      value?: Json;
    }
  | {
      op: "set_rules";
      step: string;
      rules: {
        [k: string]: Json;
      }[];
    }
  | {
      op: "set_plan";
      key: string;
      value?: Json;
    }
  | {
      op: "set_at";
      path: (string | number)[];
      value?: Json;
    }
  | {
      op: "set_field";
      name: string;
      key: string;
      value?: Json;
    }
  | {
      op: "rename";
      name: string;
      to: string;
    }
  | {
      op: "delete_steps";
      ids: string[];
      close_gap?: boolean;
    }
  | {
      op: "set_input";
      name: string;
      default?: Json;
    }
  | {
      op: "delete_input";
      name: string;
    }
  | {
      op: "replace_reference";
      name: string;
      to: string;
      step?: string | null;
    }
  | {
      op: "duplicate";
      ids: string[];
    }
  | {
      op: "paste";
      fragment: Fragment;
      position?: [number, number] | null;
    }
  | {
      op: "set_argument";
      step: string;
      name: string;
      value: Json;
    }
  | {
      op: "several";
      edits: Edit[];
    }
  | {
      op: "group";
      ids: string[];
    }
  | {
      op: "ungroup";
      step: string;
    }
  | {
      op: "inside";
      group: string;
      edit: Edit;
    }
  | {
      op: "set_chat";
      on: boolean;
    }
  | {
      op: "rename_field";
      of: string;
      path: (string | null)[];
      to: string;
    };
export type Event = RunEvent | StepEvent | CallEvent | PlanEvent;
export type Hold = "before" | "after" | "failure";
export type Hunk = LinePair[];
/**
 * @minItems 2
 * @maxItems 2
 */
export type Key = [string, number];
export type Mark = "pinned" | "sample" | "edited" | "edited-args" | "forced" | "reused" | "redacted";
export type RunStatus = "queued" | "running" | "paused" | "waiting" | "done" | "failed" | "cancelled" | "interrupted";
export type StepStatus =
  | "pending"
  | "running"
  | "paused"
  | "waiting"
  | "done"
  | "skipped"
  | "failed"
  | "blocked"
  | "cancelled"
  | "interrupted";

/**
 * A child step that its parent added as it ran.
 */
export type Added = {
  /**
   * From 1. The steps of one round were added together.
   */
  round: number;
  /**
   * As a plan spells it.
   */
  step: {
    [k: string]: Json;
  };
  after: Key[];
  why: string;
  /**
   * It is not validated, so that stored runs still open once cards have gained a field.
   */
  card: Card;
  /**
   * Those that lead to it.
   */
  edges: EdgeView[];
}
/**
 * Ends the wait with that id: by `answer`, or by `approve` with optional `args`.
 */
export type AnswerWait = {
  do: "answer";
  wait: string;
  by?: string | null;
  answer?: Json;
  approve?: boolean;
  args?: {
    [k: string]: Json;
  } | null;
}
export type ArgumentPreview = {
  /**
   * The one asked for. For code, which is not filled in, its variables.
   */
  arguments: FilledArgument[];
  notice: string | null;
  /**
   * How many laps and items the step had, and so how many ways there are to fill it in.
   */
  places: number;
  /**
   * Which of them this is, in words.
   */
  place: string;
}
/**
 * An interrupt, with how its answer is read.
 */
export type Asked = {
  id: string;
  /**
   * How many tool calls it asks to approve.
   */
  actions: number;
  is_text: boolean;
}
export type AttachmentRow = {
  id: string;
  name: string;
  size: number;
  /**
   * Set if it cannot be attached.
   */
  reason: string | null;
}
/**
 * One try of a call. Only one that failed keeps its `error`, and the `output` that was turned down.
 */
export type Attempt = {
  started?: number;
  ended?: number;
  error?: string;
  output?: Json;
  exchanges?: Exchange[];
  notes?: string[];
  tools?: InnerCall[];
}
export type BinaryFile = {
  name: string;
  base64: string;
}
/**
 * Before a step, `when` is about its arguments (the argument, if it has just one); after it, about its output.
 */
export type Breakpoint = {
  step: string;
  at: "before" | "after";
  when?: Json;
}
/**
 * The most that a run may use, in tokens and in US dollars. None is no limit.
 */
export type Budget = {
  tokens?: number | null;
  cost?: number | null;
}
/**
 * A step makes the one call "", or with `for_each` the calls "0", "1" and so on.
 */
export type Call = {
  attempts?: Attempt[];
  /**
   * How many attempts count against `retries`. A resumed step starts at none.
   */
  tries?: number;
  done?: boolean;
  /**
   * Set for an item of `for_each` once it is done.
   */
  output?: Json;
  /**
   * Why the item has no output, where `item_errors` lets the step go on without it.
   */
  error?: string | null;
  /**
   * The arguments as the plan filled them in, if a person corrected them on approval.
   */
  proposed?: {
    [k: string]: Json;
  };
  wait?: Wait | null;
  approved?: boolean;
  rejected?: boolean;
  answered?: boolean;
  answer?: Json;
  /**
   * Set if it failed because the run's `answers` hold none for it.
   */
  unanswered?: "approve" | "ask";
  /**
   * Who approved, rejected or answered, if people sign in.
   */
  by?: string | null;
  /**
   * For a tool in `tools/`, a digest of the code that was called last.
   */
  code?: string;
  /**
   * The id of the plan whose steps are this call's children.
   */
  plan?: string | null;
  /**
   * When the attempt began whose children are under way.
   */
  since?: number | null;
  /**
   * The run that release 0.1.0 made for these children. Their idempotency keys derive from it.
   */
  inner_run?: string;
  /**
   * What its idempotency key is made from, if not its item: a person has moved the item, or changed its arguments.
   */
  slot?: string;
}
export type CallEvent = {
  seq: number;
  at: number;
  attempts?: Attempt[];
  tries?: number;
  done?: boolean;
  output?: Json;
  error?: string | null;
  proposed?: {
    [k: string]: Json;
  };
  wait?: Wait | null;
  approved?: boolean;
  rejected?: boolean;
  answered?: boolean;
  answer?: Json;
  unanswered?: "approve" | "ask";
  by?: string | null;
  code?: string;
  plan?: string | null;
  since?: number | null;
  inner_run?: string;
  slot?: string;
  type: "call";
  id: string;
  lap: number;
  item: string;
}
export type Card = {
  id: string;
  name: string;
  description: string;
  tool: string;
  /**
   * None if there is no such tool.
   */
  origin: ("built-in" | "workspace" | "mcp") | null;
  /**
   * Its arguments on one line.
   */
  summary: string;
  /**
   * Short words for what changes how it runs, such as `each #list`. They are only for reading.
   */
  traits: string[];
  disabled: boolean | "unconnected";
  needs_approval: boolean;
  has_children: boolean;
  is_group?: boolean;
  is_graph?: boolean;
  node?: NodeView;
  asks_person: boolean;
  ports: Port[];
}
export type CarriedOut = {
  seq: number;
  value: Json;
}
export type CasesPreview = {
  rerouted: Rerouted[];
  same: number;
  /**
   * The cases that need a model, a service or a person before their route is known, or that do not fit a plan.
   */
  unknown: string[];
}
export type ChatSettings = {
  input: string;
  keep: string[];
  turns: number;
  keepable: string[];
  /**
   * The `chat` key as a mapping.
   */
  written: {
    [k: string]: Json;
  };
}
export type ChatView = {
  /**
   * None before a conversation's first message.
   */
  name: string | null;
  turns: TurnView[];
  was_deleted: boolean;
  has_earlier: boolean;
  listed: ListedChat[];
  /**
   * Whether this is a sample case that has another message.
   */
  sample_goes_on: boolean;
  /**
   * The steps whose text, as it streams, may be the reply.
   */
  speakers: string[];
}
export type Citation = {
  title: string;
  /**
   * A URL, a path that starts with `docs/`, or a file's name.
   */
  address: string;
  page?: number;
  /**
   * The passage, if it is one of a document.
   */
  text?: string;
  file?: File;
  /**
   * What a model cites a passage by, as in `[2]`.
   */
  number?: number;
}
export type CodeProblem = {
  message: string;
  line: number | null;
  severity: "error" | "warning";
}
export type ConflictView = {
  gone: boolean;
  /**
   * The revision of the file's text.
   */
  theirs: string;
  /**
   * The file's text on the left, and this tab's on the right.
   */
  hunks: Hunk[];
}
export type ContactView = {
  what: string;
  steps: string[];
}
/**
 * `stop` cancels the run. `pause` starts no further step, and `continue` lets all go on.
 */
export type Control = {
  do: "stop" | "pause" | "continue";
}
/**
 * A key by which a step outside a fragment leads to it or waits for it: as it was, and as a cut leaves it.
 */
export type CopiedLink = {
  step: string;
  key: "route" | "on_error" | "depends_on";
  whole: Json;
  cut: Json;
}
export type DebugView = {
  breakpoints: StopView[];
  pause_on_failure: boolean;
  pins: PinView[];
  /**
   * The names of the steps and children that are in a loop of their own plan.
   */
  looped: string[];
}
export type Declined = {
  seq: number;
  error: string;
  /**
   * The intention would start a plan from outside, and the person must allow this first.
   */
  question?: ExposureView;
  /**
   * It was refused only because the page had yet to show a change from elsewhere.
   */
  is_behind?: boolean;
}
/**
 * The steps of a round that the model is writing, or that waits for review.
 */
export type Drafted = {
  cards: Card[];
  edges: EdgeView[];
}
/**
 * A plan that a page shows read-only.
 */
export type Drawing = {
  key: string;
  view: PlanView;
  inner: InnerView;
  height: number;
  /**
   * A number for ports, by step and then by rule index or `error`.
   */
  counts: {
    [k: string]: {
      [k: string]: number;
    };
  } | null;
}
/**
 * What tells an edge from the others. The canvas sends it back as drawn, with more keys.
 */
export type Edge = {
  source: string;
  target: string;
  kind: "route" | "repeat" | "error" | "data" | "depends";
  rule: number | null;
}
/**
 * The source of a data edge may be an input's name.
 */
export type EdgeView = {
  source: string;
  target: string;
  kind: "route" | "repeat" | "error" | "data" | "depends";
  rule: number | null;
  /**
   * A data edge that reads the previous lap, or an error edge that starts a new one.
   */
  back?: boolean;
  /**
   * A data edge that reads `@all`.
   */
  all_laps?: boolean;
}
export type Edited = {
  /**
   * The ids of the steps that the edit added.
   */
  added: string[];
  /**
   * How it changed when steps run, besides what it plainly did.
   */
  notices: string[];
}
/**
 * One request to a model, as sent, and its reply. An agent's turn holds only the messages that were new.
 */
export type Exchange = {
  model: string;
  messages: {
    [k: string]: string;
  }[];
  /**
   * The files that were shown with them.
   */
  images?: Json[];
  reply: string;
  reasoning?: string;
  usage: Usage;
  error?: string;
  /**
   * What the provider wants back of a reply with tool calls: their ids, and reasoning or its signature.
   */
  echo?: {
    [k: string]: Json;
  };
}
export type ExposureView = {
  reads: ContactView[];
  sends: ContactView[];
}
export type File = {
  $file: string;
  name: string;
  type: string;
  size: number;
}
export type FileView = {
  /**
   * None for a stored run's own copy of its plan, and while the planner writes. Neither can be edited.
   */
  name: string | null;
  /**
   * The plan file that a stored run came from, if it is still there.
   */
  original?: string | null;
  version?: string;
  /**
   * Rises each time that the plan is replaced from disk.
   */
  epoch?: number;
  /**
   * What that last changed, in words.
   */
  news?: string | null;
  /**
   * The text was left unsaved before the plan was opened here, perhaps in another tab.
   */
  has_found_draft?: boolean;
  status?: "saved" | "draft" | "conflict" | "unsaved";
  save_error?: string | null;
  can_undo?: boolean;
  can_redo?: boolean;
}
export type FilledArgument = {
  name: string;
  pieces: FilledPiece[];
}
export type FilledPiece = {
  text: string;
  /**
   * The reference that gave the text, as it is written.
   */
  reference: string | null;
  /**
   * Why the reference gives nothing.
   */
  missing: string | null;
}
/**
 * A change that mends a problem in one click.
 */
export type Fix = {
  label: string;
  edit: Edit;
}
/**
 * A paused step will take the rule with that index.
 */
export type ForceRule = {
  do: "force";
  step: string;
  rule: number;
}
export type Fragment = {
  steps: {
    [k: string]: Json;
  }[];
  inputs: {
    [k: string]: Json;
  };
  form: {
    [k: string]: Json;
  };
  layout: {
    /**
     * @minItems 2
     * @maxItems 2
     */
    [k: string]: [number, number];
  };
  /**
   * All the names of the plan that it came from, the steps in their order. They say what is a reference.
   */
  names: string[];
  variables: string[];
  /**
   * A mark of each outside step that it is tied to, to tell that step from another plan's of the same id.
   */
  neighbours: {
    [k: string]: string;
  };
  links: CopiedLink[];
  /**
   * Those of its steps that ran only when a route from outside it was taken.
   */
  branches: string[];
}
export type GraphClick = {
  run: string;
  step: string;
}
export type GroupView = {
  result: Json;
  /**
   * Those for its result.
   */
  offers: Suggestion[];
}
/**
 * A call of a LangChain tool or retriever inside a node of a user's graph.
 */
export type InnerCall = {
  name: string;
  args: Json;
  output?: Json;
  error?: string;
}
export type InnerView = {
  /**
   * By id: the shown run's own copies, and the files as they are now.
   */
  plans: {
    [k: string]: PlanView;
  };
  /**
   * By the name of each parent, at any depth.
   */
  planned: {
    [k: string]: PlannedChildren;
  };
}
/**
 * `text` is the default as a person would type it, or None if the input is required.
 */
export type Input = {
  name: string;
  text: string | null;
  /**
   * What a typed value is read as. A report, where none is typed, has none of the fields from here on.
   */
  type?: "text" | "number" | "boolean" | "list" | "json" | "file" | "files";
  choices?: Json[];
  label?: string;
  help?: string;
}
export type InputDefault = {
  name: string;
  default: Json;
}
export type Inspected = {
  step: StepView | null;
  /**
   * With no step, those for the plan's result.
   */
  offers: Suggestion[];
  /**
   * Those for the step's conditions, if it has any.
   */
  tested: Suggestion[] | null;
}
export type Intention = {
  seq: number;
  do: string;
  with: {
    [k: string]: Json;
  };
  seen?: number | string | null;
}
export type Intentions = {
  edit: {
    fields: {
      edit: Edit;
    };
    reply: Edited;
  };
  fix: {
    fields: {
      step: string | null;
      edit: Edit;
    };
    reply: Edited;
  };
  look: {
    fields: Record<string, never>;
    reply: null;
  };
  undo: {
    fields: Record<string, never>;
    reply: boolean;
  };
  redo: {
    fields: Record<string, never>;
    reply: null;
  };
  what_breaks: {
    fields: {
      ids: string[];
    };
    reply: string[];
  };
  download: {
    fields: Record<string, never>;
    reply: TextFile;
  };
  new_plan: {
    fields: Record<string, never>;
    reply: null;
  };
  rename_plan: {
    fields: {
      title: string;
      name: string;
    };
    reply: null;
  };
  duplicate_plan: {
    fields: Record<string, never>;
    reply: null;
  };
  callers: {
    fields: Record<string, never>;
    reply: string | null;
  };
  delete_plan: {
    fields: Record<string, never>;
    reply: string;
  };
  bring_back_plan: {
    fields: {
      deleted: string;
    };
    reply: null;
  };
  copy: {
    fields: {
      ids: string[];
    };
    reply: string;
  };
  paste: {
    fields: {
      text: string;
      position?: [number, number] | null;
      others?: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        [k: string]: [number, number];
      } | null;
      under?: string;
    };
    reply: Pasted;
  };
  rename: {
    fields: {
      name: string;
      to: string;
    };
    reply: string;
  };
  add_input: {
    fields: {
      text: string;
    };
    reply: null;
  };
  read_label: {
    fields: {
      source: string;
      rule: number | null;
      label: string;
    };
    reply: string;
  };
  gap_closers: {
    fields: {
      ids: string[];
    };
    reply: string[];
  };
  offerable: {
    fields: Record<string, never>;
    reply: Offerable[];
  };
  offers: {
    fields: {
      step: string;
      tested?: boolean;
    };
    reply: Suggestion[];
  };
  preview_argument: {
    fields: {
      step: string;
      name: string;
      text: string;
      at?: number;
      until?: number | null;
    };
    reply: ArgumentPreview;
  };
  set_text: {
    fields: {
      text: string;
      over?: string | null;
      pasted?: boolean;
    };
    reply: null;
  };
  discard_draft: {
    fields: Record<string, never>;
    reply: null;
  };
  rewoo: {
    fields: Record<string, never>;
    reply: string | null;
  };
  set_rewoo: {
    fields: {
      text: string;
      pasted?: boolean;
    };
    reply: Problem[];
  };
  versions: {
    fields: {
      most: number;
    };
    reply: VersionView[];
  };
  compare_version: {
    fields: {
      number: number;
    };
    reply: Hunk[];
  };
  restore: {
    fields: {
      number: number;
    };
    reply: null;
  };
  resolve: {
    fields: {
      choice: "mine" | "theirs" | "both";
      theirs: string;
    };
    reply: string | null;
  };
  run: {
    fields: {
      inputs: {
        [k: string]: string;
      };
      pace: number;
    };
    reply: null;
  };
  command: {
    fields: {
      command: Command;
    };
    reply: null;
  };
  allow: {
    fields: {
      shown: ExposureView;
    };
    reply: null;
  };
  set_budget: {
    fields: {
      tokens: string;
      cost: string;
    };
    reply: null;
  };
  resume_with_budget: {
    fields: {
      tokens: string;
      cost: string;
    };
    reply: null;
  };
  plan_again: {
    fields: {
      task: string;
    };
    reply: null;
  };
  keep_task: {
    fields: {
      task: string;
    };
    reply: null;
  };
  stop_planning: {
    fields: Record<string, never>;
    reply: null;
  };
  instruct: {
    fields: {
      instruction: string;
    };
    reply: null;
  };
  accept_proposal: {
    fields: Record<string, never>;
    reply: null;
  };
  refuse_proposal: {
    fields: Record<string, never>;
    reply: null;
  };
  run_sample: {
    fields: {
      pace: number;
    };
    reply: null;
  };
  save_case: {
    fields: {
      name: string;
      pin: boolean;
    };
    reply: SavedCase;
  };
  code: {
    fields: Record<string, never>;
    reply: string;
  };
  export: {
    fields: {
      form: "langgraph" | "svg" | "mermaid";
    };
    reply: BinaryFile;
  };
  debug: {
    fields: {
      inputs: {
        [k: string]: string;
      };
      pace: number;
      run_to?: string | null;
    };
    reply: null;
  };
  set_breakpoint: {
    fields: {
      step: string;
      at: "before" | "after";
      condition: string | null;
    };
    reply: null;
  };
  clear_breakpoints: {
    fields: Record<string, never>;
    reply: null;
  };
  pause_on_failure: {
    fields: {
      wanted: boolean;
    };
    reply: null;
  };
  go_on: {
    fields: {
      command: Command;
    };
    reply: null;
  };
  set_output: {
    fields: {
      step: string;
      output: Typed;
    };
    reply: null;
  };
  set_args: {
    fields: {
      step: string;
      changes: {
        [k: string]: Typed;
      };
    };
    reply: null;
  };
  pin: {
    fields: {
      step: string;
      lap: number | null;
      value: Typed;
      replaces?: string | null;
    };
    reply: null;
  };
  unpin: {
    fields: {
      keys: string[];
    };
    reply: null;
  };
  fix_rule: {
    fields: {
      step: string;
      rule: number;
      was: Json;
      when: Json;
    };
    reply: null;
  };
  fork: {
    fields: {
      inputs: {
        [k: string]: string;
      };
      pace: number;
      step?: string | null;
      lap?: number;
      output?: Typed | null;
    };
    reply: null;
  };
  try_step: {
    fields: {
      step: string;
      lap: number | null;
    };
    reply: null;
  };
  end_trial: {
    fields: Record<string, never>;
    reply: null;
  };
  approve: {
    fields: {
      run: string;
      wait: string;
      approve: boolean;
      changes: {
        [k: string]: Typed;
      };
    };
    reply: null;
  };
  answer: {
    fields: {
      run: string;
      wait: string;
      answer: Json;
    };
    reply: null;
  };
  waits_at: {
    fields: {
      path: string;
    };
    reply: WaitView[];
  };
  review_round: {
    fields: {
      wait: string;
    };
    reply: null;
  };
  leave_round: {
    fields: {
      approve: boolean | null;
    };
    reply: null;
  };
  keep_as_plan: {
    fields: {
      step: string;
      lap: number;
      item: string;
      is_new: boolean;
    };
    reply: string[];
  };
  omission: {
    fields: {
      omit: string[];
      omit_files?: string[] | null;
    };
    reply: OmissionView;
  };
  report: {
    fields: {
      omit: string[];
      omit_files?: string[] | null;
    };
    reply: ReportFile;
  };
  citations: {
    fields: {
      step: string;
      lap: number;
    };
    reply: Citation[];
  };
  open_source: {
    fields: {
      cited: Citation;
    };
    reply: OpenedSource;
  };
  say: {
    fields: {
      inputs: {
        [k: string]: string;
      };
      pace: number;
      instead?: string | null;
      debug?: boolean;
    };
    reply: null;
  };
  show_turn: {
    fields: {
      run: string;
    };
    reply: null;
  };
  show_branch: {
    fields: {
      run: string;
    };
    reply: null;
  };
  open_chat: {
    fields: {
      name?: string | null;
    };
    reply: null;
  };
  delete_chat: {
    fields: {
      name: string;
    };
    reply: null;
  };
  earlier_turns: {
    fields: Record<string, never>;
    reply: null;
  };
  stop_turn: {
    fields: {
      run: string;
    };
    reply: null;
  };
  tool_file: {
    fields: {
      tool: string;
    };
    reply: string | null;
  };
  new_tool: {
    fields: {
      name: string;
      step?: string | null;
    };
    reply: string;
  };
  open_tool: {
    fields: {
      name: string;
    };
    reply: ToolText;
  };
  type_tool: {
    fields: {
      name: string;
      text: string;
      base: string;
    };
    reply: ToolFileView;
  };
  discard_tool_text: {
    fields: {
      name: string;
      text: string;
    };
    reply: null;
  };
  save_tool: {
    fields: {
      name: string;
      text: string;
      base: string;
      anyway?: boolean;
      reason?: "edited" | "restored" | "chosen";
    };
    reply: ToolSaved;
  };
  save_renamed_tool: {
    fields: {
      name: string;
      text: string;
      base: string;
    };
    reply: ToolSaved;
  };
  delete_tool: {
    fields: {
      name: string;
      base: string;
      anyway?: boolean;
    };
    reply: string[];
  };
  rename_tool: {
    fields: {
      name: string;
      to: string;
      anyway?: boolean;
    };
    reply: ToolRenamed;
  };
  tool_versions: {
    fields: {
      name: string;
      most: number;
    };
    reply: VersionView[];
  };
  tool_version: {
    fields: {
      name: string;
      number: number;
    };
    reply: string;
  };
  compare_tool_version: {
    fields: {
      name: string;
      number: number;
    };
    reply: Hunk[];
  };
  tool_uses: {
    fields: {
      name: string;
    };
    reply: PlanUse[];
  };
  try_tool: {
    fields: {
      name: string;
      text: string;
      tool: string;
      typed: {
        [k: string]: Json;
      };
      others?: string;
    };
    reply: null;
  };
  tool_trial: {
    fields: Record<string, never>;
    reply: ToolTrialView | null;
  };
}
export type LeftWaiting = {
  run: string;
  created: number;
  inputs: {
    [k: string]: string;
  };
}
/**
 * Each side is a line's number and text, or None if it has no line here.
 */
export type LinePair = {
  changed: boolean;
  left: [number, string] | null;
  right: [number, string] | null;
}
export type ListedChat = {
  name: string;
  title: string;
  updated: number;
}
export type Mail = {
  studio: string;
  client: string;
  tick: number;
  /**
   * All that have no reply yet.
   */
  intentions: Intention[];
  /**
   * It only asks for news, so its answer may wait until there is some.
   */
  is_poll: boolean;
  /**
   * The version of each part that the browser has.
   */
  have: {
    [k: string]: string;
  };
  run: RunSeen | null;
  selected: string[];
}
export type ModelChoice = {
  name: string;
  /**
   * As its provider calls it.
   */
  model: string;
  /**
   * Each name that means it, in lower case.
   */
  spellings: string[];
}
export type NearMiss = {
  sentence: string;
  fix?: RuleFix;
}
export type NodeRun = {
  /**
   * Its name in the graph's sessions. In a subgraph, a colon ends the name of its invocation.
   */
  task: string;
  /**
   * Which invocation of its graph it is part of, and LangGraph's step in that.
   */
  superstep: number[];
  /**
   * A digest of its input, as `code` and `wiring` are of its function and its ways out.
   */
  input: string;
  code: string;
  wiring: string;
  /**
   * A `Send` gave it its input.
   */
  is_sent?: boolean;
  /**
   * Another run would order its laps otherwise: invocations of its graph ran at once, or a fork kept them.
   */
  overlaps?: boolean;
  /**
   * The graph was compiled to stop before it, or after a node that led to it.
   */
  approve?: boolean;
  /**
   * The last one that it waited at.
   */
  interrupt?: Asked;
  /**
   * The name under which its update is saved, as `writes` is that of its writes. No view is resumed from.
   */
  update?: string;
  writes?: string;
  /**
   * What its routers and its Command chose.
   */
  ways?: Way[];
  /**
   * The indexes of its rules that it took. A node may take several.
   */
  taken?: number[];
  /**
   * What each of its routers returned.
   */
  returned?: Json[];
  changes?: StateChange[];
}
/**
 * What a node's card has beyond any other.
 */
export type NodeView = {
  place: string;
  routers: Router[];
  is_open: boolean;
}
export type Offerable = {
  /**
   * As `tools` lists it.
   */
  name: string;
  aliases: string[];
  description: string;
  origin: "built-in" | "workspace" | "mcp" | "plan";
}
/**
 * A step or an input.
 */
export type OmissionRow = {
  name: string;
  title: string;
  /**
   * Set if it is hidden because of others.
   */
  reason: string | null;
  /**
   * It stays, though hidden steps read it.
   */
  given: boolean;
}
export type OmissionView = {
  rows: OmissionRow[];
  files: AttachmentRow[];
  result: boolean;
}
export type OpenedSource = {
  before: string;
  after: string;
  /**
   * False if the document no longer holds the passage.
   */
  is_found: boolean;
  /**
   * A PDF's page as a data URL, with the passage marked.
   */
  picture: string | null;
}
/**
 * A step that the answer rests on, and the pages or files that it found.
 */
export type Origin = {
  /**
   * Its path.
   */
  step: string;
  lap: number;
  cited: Citation[];
  /**
   * What it could not read.
   */
  notes: string[];
}
/**
 * What the plan's changes since the run can affect.
 */
export type OutOfDate = {
  any: boolean;
  steps: string[];
  /**
   * The steps that another value of each input can affect. Only the browser knows what is typed.
   */
  by_input: {
    [k: string]: string[];
  };
}
export type Outlet = {
  source: string;
  port: ("output" | "route" | "error") | number;
}
export type ParameterView = {
  name: string;
  required: boolean;
  default: Json;
  description: string;
  schema: {
    [k: string]: Json;
  };
  filled: boolean;
}
export type Parts = {
  file: FileView;
  graph: PlanView;
  problems: Problem[];
  tools: ToolView[];
  inspected: Inspected;
  settings: PlanSettings;
  models: ModelChoice[];
  text: TextView;
  conflict: ConflictView | null;
  setup: string[];
  changes: OutOfDate;
  streams: {
    [k: string]: Stream;
  };
  budget: Budget;
  planning: PlanningView | null;
  proposal: ProposalView | null;
  sample: string | null;
  debug: DebugView;
  inner: InnerView;
  trial: TrialView | null;
  waits: WaitsView;
  left_waiting: LeftWaiting[];
  round: RoundView | null;
  drafts: {
    [k: string]: Drafted;
  };
  sources: Origin[];
  chat: ChatView | null;
  tool_files: string | null;
}
export type Pasted = {
  added: string[];
  /**
   * The steps that they led to or waited for, and that this plan lacks.
   */
  dropped: string[];
  notices: string[];
}
export type PinView = {
  key: string;
  step: string;
  /**
   * None for every lap. It and `step` give the place of the pin's item in the run that is shown.
   */
  lap: number | null;
  value: Json;
  /**
   * The run has ended without that item.
   */
  has_lapsed: boolean;
}
export type PlanEvent = {
  seq: number;
  at: number;
  name: string;
  plan: {
    [k: string]: Json;
  };
  type: "plan";
  id: string;
}
export type PlanSettings = {
  chat: ChatSettings | null;
  name: string;
  description: string;
  inputs: InputDefault[];
  result: Json;
}
export type PlanUse = {
  tool: string;
  plan: string;
  step: string;
  /**
   * Such as "calls", between the step and the tool.
   */
  how: string;
}
export type PlanView = {
  name: string;
  description: string;
  inputs: Input[];
  cards: Card[];
  edges: EdgeView[];
  layout: {
    /**
     * @minItems 2
     * @maxItems 2
     */
    [k: string]: [number, number];
  };
  /**
   * In a conversation, the input that takes each message.
   */
  chat?: string;
  /**
   * In a conversation, the inputs that nobody is asked for.
   */
  supplied?: string[];
}
/**
 * What a parent would run now.
 */
export type PlannedChildren = {
  /**
   * The id of its plan, or None with a `note` that says why that is not known.
   */
  plan: string | null;
  note: string;
  /**
   * The name under which the Studio opens that plan.
   */
  file: string | null;
}
export type PlanningView = {
  task: string;
  status: "writing" | "review" | "failed";
  error: string | null;
  thinking: string;
}
/**
 * One way out of a step: a rule by its index, or `on_error`.
 */
export type Port = {
  id: number | "error";
  label: string;
  /**
   * Its condition as a person would type it.
   */
  text: string;
  /**
   * Whether it is a rule with no condition.
   */
  is_fallback: boolean;
  ends: boolean;
  repeat: number | null;
}
/**
 * `message` says what is wrong and how to mend it. `line` is known once `path` is looked up in a file.
 */
export type Problem = {
  code: string;
  message: string;
  step: string | null;
  path: (string | number)[];
  severity: "error" | "warning";
  line: number | null;
  fix: Fix | null;
}
export type ProposalView = {
  instruction: string;
  status: "writing" | "ready" | "failed";
  /**
   * The end of what the model is writing, or why it failed.
   */
  words: string;
  offer: ProposedChange | null;
}
export type ProposedChange = {
  explanation: string;
  /**
   * The plan as it would be, with the cards that it would lose.
   */
  graph: PlanView;
  changes: {
    [k: string]: "added" | "changed" | "removed";
  };
  changed_keys: string[];
  hunks: Hunk[];
  problems: string[];
  cases: CasesPreview | null;
  usage: Usage | null;
  /**
   * Whether the plan has changed since the model saw it.
   */
  is_stale: boolean;
}
/**
 * An item that was called, and that a person then took out of the step's list.
 */
export type RemovedItem = {
  args: Json;
  call: Call;
}
/**
 * What the page's script reads.
 */
export type ReportData = {
  view: PlanView;
  plans: {
    [k: string]: PlanView;
  };
  setup: SetupView;
  events: Event[];
  sources: Origin[];
  /**
   * The steps and inputs whose values are left out.
   */
  hidden: string[];
  /**
   * The content of its files in base64, by their ids.
   */
  files: {
    [k: string]: string;
  };
}
export type ReportFile = {
  name: string;
  html: string;
}
export type Rerouted = {
  case: string;
  /**
   * The steps that it would now come to.
   */
  gained: string[];
  lost: string[];
  /**
   * The steps that would now wait for a person.
   */
  asks: string[];
}
/**
 * Goes on after a pause, a failure, a stop or a crash. The limits in `budget` replace those of the run.
 */
export type Resume = {
  do: "resume";
  budget?: Budget;
}
/**
 * Calls a paused step's tool again.
 */
export type Retry = {
  do: "retry";
  step: string;
}
/**
 * The round that is open for editing.
 */
export type RoundView = {
  number: number;
  planner: string;
  /**
   * The tools whose calls wait for a person, whatever is drawn.
   */
  approvals: string[];
}
/**
 * A function on a node's conditional edges.
 */
export type Router = {
  name: string;
  /**
   * Such as `graph.py:12`.
   */
  place: string;
  source: string;
}
/**
 * A condition that would have held. `words` describes `when`.
 */
export type RuleFix = {
  label: string;
  when: Json;
  words: string;
}
export type RuleView = {
  when: {
    [k: string]: Json;
  } | null;
  to: string[];
  repeat: number | null;
}
/**
 * What Why and the evidence table are given outside the Studio.
 */
export type RunData = {
  view: PlanView;
  /**
   * The inner plans, by the ids that the events give them.
   */
  plans: {
    [k: string]: PlanView;
  };
  setup: SetupView;
  events: Event[];
}
export type RunEvent = {
  seq: number;
  at: number;
  status?: RunStatus;
  result?: Json;
  error?: string | null;
  started?: number | null;
  ended?: number | null;
  pausing?: boolean;
  breakpoints?: Breakpoint[];
  pause_on_failure?: boolean;
  run_to?: string | null;
  pace?: number;
  commands?: number;
  budget?: Budget;
  spent?: Spending;
  type: "run";
}
/**
 * The events after `after`, with the setup of a run that is new to the browser.
 */
export type RunFeed = {
  id: string;
  setup: SetupView | null;
  after: number;
  events: Event[];
}
export type RunSeen = {
  id: string;
  seq: number;
}
/**
 * What the Runs page is told of a run's sources.
 */
export type RunSources = {
  of_answer: Origin[];
  of_steps: Origin[];
  reply: SourceReply | null;
}
/**
 * What `run` events change.
 */
export type RunState = {
  status: RunStatus;
  result: Json;
  error: string | null;
  started: number | null;
  ended: number | null;
  /**
   * No further step starts until the person steps or continues.
   */
  pausing: boolean;
  breakpoints: Breakpoint[];
  pause_on_failure: boolean;
  run_to: string | null;
  /**
   * The least time in seconds that a step shows as running.
   */
  pace: number;
  /**
   * How many stored commands have been carried out.
   */
  commands: number;
  budget?: Budget;
  /**
   * What counts against the budget. A run that stops at its budget is cancelled, with an `error` that says why.
   */
  spent?: Spending;
}
/**
 * Continues, and pauses before that step.
 */
export type RunTo = {
  do: "run_to";
  step: string;
}
export type SavedCase = {
  plan: string;
  name: string;
}
/**
 * A paused step will be called with these. With `for_each` they are a list.
 */
export type SetArgs = {
  do: "set_args";
  step: string;
  args:
    | {
        [k: string]: Json;
      }
    | {
        [k: string]: Json;
      }[];
}
export type SetBreakpoints = {
  do: "breakpoints";
  breakpoints: Breakpoint[];
  pause_on_failure?: boolean;
}
/**
 * Gives a paused step its output, and pauses after it.
 */
export type SetOutput = {
  do: "set_output";
  step: string;
  output: Json;
}
export type SetPace = {
  do: "pace";
  seconds: number;
}
/**
 * What is fixed when a run is made, less its plan.
 */
export type SetupView = {
  id: string;
  name: string;
  /**
   * As a person would type them.
   */
  inputs: {
    [k: string]: string;
  };
  parent: string | null;
  fork_of: string | null;
  /**
   * What each of the planner's requests used.
   */
  planning: Usage[];
}
export type SourceReply = {
  id: string;
  opened: OpenedSource | null;
  error: string;
}
/**
 * What a run is known to have used.
 */
export type Spending = {
  tokens: number;
  cost: number;
  /**
   * What a request has left uncounted since the run was last resumed.
   */
  unknown: ("tokens" | "cost")[];
}
/**
 * Either the entries that were `added` to a list, or its value `before`, if it had one, and `after`.
 */
export type StateChange = {
  key: string;
  added?: Json[];
  before?: Json;
  after?: Json;
}
export type StepEvent = {
  seq: number;
  at: number;
  status?: StepStatus;
  tool?: string;
  args?: Json;
  output?: Json;
  produced?: boolean;
  error?: string | null;
  started?: number | null;
  ended?: number | null;
  why?: string;
  causes?: Key[];
  sources?: {
    [k: string]: Key;
  };
  gathered?: Key[];
  rules?: Verdict[];
  rule?: number | null;
  to?: string[];
  hold?: Hold | null;
  untested?: string | null;
  marks?: Mark[];
  usage?: Usage | null;
  calls?: {
    [k: string]: Call;
  };
  removed?: RemovedItem[];
  judging?: Exchange[];
  added?: Added | null;
  node?: NodeRun | null;
  type: "step";
  id: string;
  lap: number;
}
/**
 * Lets one paused step go on.
 */
export type StepOnce = {
  do: "step";
  step?: string | null;
}
/**
 * One step in one lap. Unlike an event it has every field, since it starts as `blank_record`.
 */
export type StepRecord = {
  status: StepStatus;
  tool: string;
  args: Json;
  output: Json;
  produced: boolean;
  error: string | null;
  started: number | null;
  ended: number | null;
  why: string;
  causes: Key[];
  sources: {
    [k: string]: Key;
  };
  gathered: Key[];
  rules: Verdict[];
  rule: number | null;
  to: string[];
  hold: Hold | null;
  untested: string | null;
  marks: Mark[];
  usage: Usage | null;
  calls: {
    [k: string]: Call;
  };
  removed: RemovedItem[];
  judging: Exchange[];
  added: Added | null;
  node: NodeRun | null;
  id: string;
  lap: number;
}
export type StepView = {
  /**
   * With the groups that it is in, such as `outer/inner`.
   */
  id: string;
  group: GroupView | null;
  tool: string;
  name: string;
  description: string;
  output: string;
  args: Json;
  /**
   * The arguments by name; None if they cannot be matched with the tool's parameters.
   */
  named: {
    [k: string]: Json;
  } | null;
  /**
   * Whether `args` is one reference that fills the parameters by name, should it give a mapping.
   */
  may_spread: boolean;
  depends_on: string[];
  save_as: string | null;
  rules: RuleView[];
  join: "all" | "any";
  accept: {
    [k: string]: Json;
  } | null;
  retries: number;
  /**
   * As the file spells it.
   */
  timeout: Json;
  /**
   * With `error_repeat`, the first leads back.
   */
  on_error: string[];
  error_repeat: number | null;
  item_errors: "fail" | "skip" | "blank";
  approve: boolean;
  disabled: boolean | "unconnected";
  for_each: string | null;
  /**
   * Those that its arguments promise, such as a classifier's labels.
   */
  outputs: string[];
}
export type StopView = {
  step: string;
  at: "before" | "after";
  /**
   * As a person would type it. It is empty for a breakpoint that always stops.
   */
  condition: string;
}
/**
 * A model's reply so far.
 */
export type Stream = {
  text?: string;
  thinking?: string;
}
/**
 * A reference to suggest. `name` is what follows the `#`.
 */
export type Suggestion = {
  name: string;
  kind: "input" | "step" | "variable" | "item" | "error" | "field" | "previous" | "all";
  detail: string;
}
export type TextFile = {
  name: string;
  text: string;
}
export type TextView = {
  text: string;
  /**
   * If it is not, the canvas shows an earlier text.
   */
  readable: boolean;
  names: string[];
}
export type ToolFileView = {
  /**
   * The file's text. None once it is deleted.
   */
  saved: string | null;
  revision: string;
  problems: CodeProblem[];
  tools: ToolView[];
  /**
   * The file beside the typed text, if it has changed since the typing began.
   */
  conflict: Hunk[] | null;
}
export type ToolRenamed = {
  name: string;
  /**
   * If there are any, the file still has its name.
   */
  breaks: string[];
}
export type ToolSaved = {
  /**
   * That of the saved file. None if it was not saved, for the reasons that follow.
   */
  revision: string | null;
  errors: CodeProblem[];
  breaks: string[];
  /**
   * The tools that it would rename, which `save_renamed_tool` has the plans follow.
   */
  renames: {
    [k: string]: string;
  };
}
export type ToolText = {
  text: string;
  /**
   * The revision of the file that it was typed over.
   */
  base: string;
}
export type ToolTrialView = {
  seconds: number;
  output: Json;
  error: CodeProblem | null;
}
export type ToolView = {
  name: string;
  description: string;
  aliases: string[];
  origin: "built-in" | "workspace" | "mcp";
  takes_others: boolean;
  parameters: ParameterView[];
}
/**
 * A try of one step as the page shows it. With neither a record nor a refusal, the try is under way.
 */
export type TrialView = {
  step: string;
  lap: number | null;
  record: StepRecord | null;
  refusal: string | null;
}
export type TurnView = {
  run: string;
  message: string;
  /**
   * Those of each file input, whether they came with this message or stayed from the one before.
   */
  files: {
    [k: string]: File[];
  };
  status: RunStatus;
  reply: Json;
  /**
   * What a model had written of the reply when the turn was stopped or failed.
   */
  unfinished: string;
  error: string | null;
  sources: Origin[];
  marks: Mark[];
  /**
   * If its history was cut, how many turns that holds.
   */
  remembered: number | null;
  /**
   * This turn and those that stand in its place in other branches, oldest first.
   */
  branches: string[];
}
export type Typed = {
  text: string;
  is_json: boolean;
}
export type Update = {
  /**
   * Changes when another plan is opened, or the server starts anew.
   */
  studio: string;
  /**
   * The sender of the mail that this answers.
   */
  client: string;
  tick: number;
  replies: (CarriedOut | Declined)[];
  /**
   * Why the mail could not be read. Nothing in it was carried out, and sending it again would not help.
   */
  refusal: string | null;
  parts: ChangedParts;
  versions: {
    [k: string]: string;
  };
  run: RunFeed | null;
  /**
   * Seconds until it is worth asking again; None when nothing is going on.
   */
  poll: number | null;
}
/**
 * Tokens, and their cost in US dollars. None means unknown, which is not 0.
 */
export type Usage = {
  input_tokens: number | null;
  output_tokens: number | null;
  cost: number | null;
}
export type ValueView = {
  key: string;
  value: Json;
  /**
   * The run whose result it is.
   */
  result_of: string | null;
}
/**
 * A rule of a step, in order. `held` is None for one that was not tried, or was passed over as `spent`.
 *
 * `filled`, `filled_words`, `reason`, `tested` and `miss` hold pieces of the run's values, which a report may omit.
 */
export type Verdict = {
  when: Json;
  to: string | string[];
  held: boolean | null;
  /**
   * `when` in words, such as `is at least #limit`. A rule with no `when` has none.
   */
  words?: string;
  /**
   * `when` with the values of its references, if it has any.
   */
  filled?: Json;
  filled_words?: string;
  /**
   * Why it held, as the start of a sentence for people who know nothing of plans.
   */
  reason?: string;
  /**
   * The value that `of` named, quoted and cut short. Without `of`, the rule tested the step's output.
   */
  tested?: string;
  /**
   * Why a rule that did not hold nearly did.
   */
  miss?: NearMiss;
  repeat?: number;
  spent?: boolean;
}
export type VersionView = {
  number: number;
  time: number;
  reason: "created" | "edited" | "outside" | "restored" | "chosen" | "set aside";
  author: string | null;
  current: boolean;
}
/**
 * What a call waits for: an approval of `args`, or an answer to `question`.
 */
export type Wait = {
  id: string;
  kind: "approve" | "ask";
  args?: {
    [k: string]: Json;
  };
  /**
   * The call was approved before, and may already have had its effect.
   */
  again?: boolean;
  question?: string;
  choices?: string[] | null;
}
export type WaitView = {
  id: string;
  kind: "approve" | "ask";
  args?: {
    [k: string]: Json;
  };
  again?: boolean;
  question?: string;
  choices?: string[] | null;
  run: string;
  /**
   * Its step and item, after the steps that own it.
   */
  label: string;
  path: string;
  lap: number;
  inner_plan: string | null;
  warning: string | null;
  /**
   * Whether it holds a planner's round.
   */
  is_review: boolean;
  /**
   * For an argument, the later steps that a correction of it would not reach.
   */
  cautions: {
    [k: string]: string;
  };
}
export type WaitsView = {
  listed: WaitView[];
  count: number;
}
/**
 * One way out of a node: its plain edges, a return value of a router, or a target of its Command.
 */
export type Way = {
  by: "edge" | "router" | "command" | "error";
  router?: number;
  label: string;
  to: string[];
}
