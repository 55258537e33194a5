/** What the Studio is made of. A feature joins by adding its components to these lists. */

import type { ComponentType } from "react";
import { SampleBanner, SaveAsCase } from "../cases/Cases";
import { ChatPanel, isChat } from "../chat/ChatPanel";
import { CodePanel } from "../code/CodePanel";
import { BreakpointCount, BreakpointDots, BreakpointsPanel } from "../debug/live/Breakpoints";
import { DebugControls, PinCount } from "../debug/live/Controls";
import { EditPanel } from "../debug/live/EditPanel";
import { PinBadge, PinsPanel, showsPins } from "../debug/live/Pins";
import { TimelinePanel, WhyPanel } from "../debug/live/panels";
import { TrialPanel } from "../debug/live/Trial";
import { hasWaits, WaitBadge, WaitCount, WaitsPanel } from "../debug/live/Waits";
import { PresentButton } from "../present/Present";
import { ShareButton } from "../present/Share";
import { CardProblems, ProblemCount, ProblemsPanel, ProblemsTabBadge } from "../problems/Problems";
import { LargeEditor } from "../prompts/LargeEditor";
import { openOffer } from "../proposal/ProposalGraph";
import { InstructButton, ProposalBanner, ProposalPanel, ProposedLines } from "../proposal/ProposalPanel";
import { DraftBanner } from "../text/DraftBanner";
import { TextPanel } from "../text/TextPanel";
import { ToolDialog } from "../tools/ToolDialog";
import { ConflictBanner } from "../versions/Conflict";
import { VersionsPanel } from "../versions/VersionsPanel";
import { PlanningBanner, SetupBanner, StoredRunBanner } from "./Banners";
import { BudgetButton } from "./Budget";
import { SaveState, UndoRedo } from "./History";
import { PlanMenu } from "./PlanMenu";
import { RoundBanner, RoundTitle, RoundVerdict } from "./Rounds";
import { Pace, RunControls } from "./RunControls";
import { EvidencePanel } from "./RunPanels";
import { isEditable, type StudioState } from "./store";

export interface Tab {
  id: string;
  label: string;
  Panel: ComponentType;
  /** Stands after the label: a count, say. */
  Badge?: ComponentType;
  shown?: (state: StudioState) => boolean;
}

const hasRun = (state: StudioState) => state.run !== null;
const isInstructing = (state: StudioState) =>
  isEditable(state) && (state.isInstructing || Boolean(state.parts.proposal));

/** On the right. The first that is shown opens, unless the person has chosen another. */
export const SIDE_TABS: Tab[] = [
  { id: "chat", label: "Chat", Panel: ChatPanel, shown: isChat },
  { id: "edit", label: "Edit", Panel: EditPanel },
  { id: "instruct", label: "Instruct", Panel: ProposalPanel, shown: isInstructing },
  { id: "why", label: "Why", Panel: WhyPanel, shown: hasRun },
  { id: "waiting", label: "Waiting", Panel: WaitsPanel, Badge: WaitCount, shown: hasWaits },
  { id: "breakpoints", label: "Breakpoints", Panel: BreakpointsPanel, Badge: BreakpointCount },
  { id: "pins", label: "Pins", Panel: PinsPanel, shown: showsPins },
];

export const DOCK_TABS: Tab[] = [
  { id: "evidence", label: "Evidence", Panel: EvidencePanel },
  { id: "timeline", label: "Timeline", Panel: TimelinePanel, shown: hasRun },
  { id: "trial", label: "Try", Panel: TrialPanel, shown: (state) => hasRun(state) && Boolean(state.parts.trial) },
  { id: "text", label: "Text", Panel: TextPanel },
  { id: "proposed", label: "Proposed", Panel: ProposedLines, shown: (state) => openOffer(state) !== null },
  { id: "code", label: "Code", Panel: CodePanel },
  { id: "problems", label: "Problems", Panel: ProblemsPanel, Badge: ProblemsTabBadge },
  { id: "versions", label: "Versions", Panel: VersionsPanel, shown: isEditable },
];

export const TOOLBAR_START: ComponentType[] = [PlanMenu, SaveState, UndoRedo, InstructButton, ProblemCount];

export const TOOLBAR_END: ComponentType[] = [
  SaveAsCase,
  Pace,
  BudgetButton,
  PinCount,
  DebugControls,
  RunControls,
  PresentButton,
  ShareButton,
];

/** What is left of the toolbar and the tabs while a planner's round is edited. */
export const ROUND = {
  start: [RoundTitle, SaveState, UndoRedo, ProblemCount],
  end: [RoundVerdict],
  tabs: ["edit", "text", "problems"],
};

/** Between the toolbar and the canvas. Dialogs go here too. */
export const BANNERS: ComponentType[] = [
  ConflictBanner,
  DraftBanner,
  StoredRunBanner,
  PlanningBanner,
  RoundBanner,
  ProposalBanner,
  SetupBanner,
  SampleBanner,
  LargeEditor,
  ToolDialog,
];

/** On the top edge of each step's card. */
export const CARD_BADGES: ComponentType<{ step: string }>[] = [BreakpointDots, CardProblems, PinBadge, WaitBadge];
