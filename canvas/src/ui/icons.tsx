import {
  Ban,
  BookOpen,
  Bot,
  Calculator,
  Check,
  Circle,
  CircleHelp,
  CircleSlash,
  Clock,
  Code,
  FileSearch,
  FileText,
  Globe,
  Group,
  Hand,
  Lightbulb,
  ListChecks,
  LoaderCircle,
  type LucideIcon,
  MessageCircleQuestion,
  Pause,
  Plug,
  Search,
  Sparkles,
  Square,
  SquareFunction,
  Tags,
  Timer,
  Type,
  Unplug,
  Workflow,
  X,
} from "lucide-react";
import type { CSSProperties } from "react";
import type { Origin } from "../model/plan";
import type { RunStatus, StepRecord, StepStatus } from "../model/run";
import { Chip, type Tone } from "./controls";
import "./icons.css";

const HUES = { model: 285, web: 235, compute: 165, flow: 70, own: 345 };
const BUILT_IN: Record<string, [LucideIcon, number]> = {
  llm: [Sparkles, HUES.model],
  classify: [Tags, HUES.model],
  solve: [Lightbulb, HUES.model],
  search: [Search, HUES.web],
  wikipedia: [BookOpen, HUES.web],
  retrieve: [FileSearch, HUES.web],
  read: [FileText, HUES.web],
  agent: [Bot, HUES.model],
  agent_turn: [Sparkles, HUES.model],
  planner: [ListChecks, HUES.model],
  planner_turn: [Sparkles, HUES.model],
  planner_review: [Hand, HUES.flow],
  http: [Globe, HUES.web],
  text: [Type, HUES.compute],
  calculator: [Calculator, HUES.compute],
  python: [Code, HUES.compute],
  wait: [Timer, HUES.flow],
  ask: [MessageCircleQuestion, HUES.flow],
  plan: [Workflow, HUES.flow],
  group: [Group, HUES.flow],
  "(group)": [Group, HUES.flow],
};

/** `origin` is null for a tool that does not exist. */
export function ToolIcon({ tool, origin }: { tool: string; origin: Origin | null }) {
  const other = origin === "mcp" ? Plug : origin ? SquareFunction : CircleHelp;
  const [Icon, hue] = (origin === "built-in" && BUILT_IN[tool]) || [other, HUES.own];
  return (
    <span className="pb-tool-icon" style={{ "--hue": hue } as CSSProperties}>
      <Icon />
    </span>
  );
}

export const STATUSES: Record<StepStatus | RunStatus, [LucideIcon, Tone]> = {
  pending: [Circle, "plain"],
  queued: [Clock, "plain"],
  running: [LoaderCircle, "accent"],
  paused: [Pause, "warn"],
  waiting: [Hand, "warn"],
  done: [Check, "good"],
  skipped: [CircleSlash, "plain"],
  failed: [X, "bad"],
  blocked: [Ban, "warn"],
  cancelled: [Square, "plain"],
  interrupted: [Unplug, "warn"],
};

export function Status({ status, hold }: { status: StepStatus | RunStatus; hold?: StepRecord["hold"] }) {
  const [Icon, tone] = STATUSES[status];
  return (
    <Chip tone={tone}>
      <Icon className={status === "running" ? "pb-spin" : undefined} />
      {status}
      {hold && (hold === "failure" ? " at failure" : ` ${hold}`)}
    </Chip>
  );
}
