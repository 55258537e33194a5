/** What the Studio is made of. A feature joins by adding its components to these lists. */

import type { ComponentType } from "react";
import type { StudioState } from "./store";

export interface Tab {
  id: string;
  label: string;
  Panel: ComponentType;
  /** Stands after the label: a count, say. */
  Badge?: ComponentType;
  shown?: (state: StudioState) => boolean;
}

/** On the right. The first that is shown opens, unless the person has chosen another. */
export const SIDE_TABS: Tab[] = [];

export const DOCK_TABS: Tab[] = [];

/** After the plan's name. */
export const TOOLBAR_START: ComponentType[] = [];

export const TOOLBAR_END: ComponentType[] = [];

/** Between the toolbar and the canvas. Dialogs go here too. */
export const BANNERS: ComponentType[] = [];

/** On the top edge of each step's card. */
export const CARD_BADGES: ComponentType<{ step: string }>[] = [];
