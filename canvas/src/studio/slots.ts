/** What the Studio is made of. A feature joins by adding its components to these lists. */

import type { ComponentType } from "react";
import { SampleBanner, SaveAsCase } from "../cases/Cases";
import { CodePanel } from "../code/CodePanel";
import { Inspector } from "../inspector/Inspector";
import { CardProblems, ProblemCount, ProblemsPanel, ProblemsTabBadge } from "../problems/Problems";
import { DraftBanner } from "../text/DraftBanner";
import { TextPanel } from "../text/TextPanel";
import { ConflictBanner } from "../versions/Conflict";
import { VersionsPanel } from "../versions/VersionsPanel";
import { PlanningBanner, SetupBanner, StoredRunBanner } from "./Banners";
import { SaveState, UndoRedo } from "./History";
import { PlanMenu } from "./PlanMenu";
import { Pace, RunControls } from "./RunControls";
import { EvidencePanel, StepEvidencePanel } from "./RunPanels";
import { isEditable, type StudioState } from "./store";

export interface Tab {
  id: string;
  label: string;
  Panel: ComponentType;
  /** Stands after the label: a count, say. */
  Badge?: ComponentType;
  shown?: (state: StudioState) => boolean;
}

/** On the right. The first that is shown opens, unless the person has chosen another. */
export const SIDE_TABS: Tab[] = [
  { id: "edit", label: "Edit", Panel: Inspector },
  { id: "evidence", label: "Step evidence", Panel: StepEvidencePanel, shown: (state) => state.run !== null },
];

export const DOCK_TABS: Tab[] = [
  { id: "evidence", label: "Evidence", Panel: EvidencePanel },
  { id: "text", label: "Text", Panel: TextPanel },
  { id: "code", label: "Code", Panel: CodePanel },
  { id: "problems", label: "Problems", Panel: ProblemsPanel, Badge: ProblemsTabBadge },
  { id: "versions", label: "Versions", Panel: VersionsPanel, shown: isEditable },
];

export const TOOLBAR_START: ComponentType[] = [PlanMenu, SaveState, UndoRedo, ProblemCount];

export const TOOLBAR_END: ComponentType[] = [SaveAsCase, Pace, RunControls];

/** Between the toolbar and the canvas. Dialogs go here too. */
export const BANNERS: ComponentType[] = [
  ConflictBanner,
  DraftBanner,
  StoredRunBanner,
  PlanningBanner,
  SetupBanner,
  SampleBanner,
];

/** On the top edge of each step's card. */
export const CARD_BADGES: ComponentType<{ step: string }>[] = [CardProblems];
