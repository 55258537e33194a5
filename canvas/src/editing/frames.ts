/** The plan that an edit applies to: the open one, or a group in it. It is named by what stands before its steps' ids. */

import { editableView } from "../model/children";
import type { Edit } from "../model/generated";
import { split } from "../model/paths";
import type { PlanEdge } from "../model/plan";
import { part, type Selection, useStudio } from "../studio/store";
import { usePlans } from "../studio/unfolded";
import { stage } from "./state";

export const viewUnder = (under: string) => editableView({ view: part("graph"), ...part("inner") }, under);
export const useViewOf = (name: string) => editableView(usePlans(), split(name)[0]);

/** Whether the card is in this plan's file, and not in one that a `plan` step runs. */
export const isOwn = (name: string) => Boolean(viewUnder(split(name)[0]));

/** An edit that names its steps as `group/step` needs none of this. */
export const inside = (under: string, edit: Edit): Edit =>
  under ? { op: "inside", group: under.slice(0, -1), edit } : edit;

/** The cards and edges of a frame, by their whole names. */
export const cardsUnder = (under: string) =>
  viewUnder(under)?.cards.map((card) => ({ ...card, id: under + card.id })) ?? [];
export const edgesUnder = (under: string): PlanEdge[] =>
  viewUnder(under)?.edges.map((edge) => ({ ...edge, source: under + edge.source, target: under + edge.target })) ?? [];

const firstChosen = ({ steps, edge }: Selection) => edge?.source ?? steps[0];

/** Where keys act: in the frame of the selection, or with none, where the last click or selection was. */
export const presentFrame = () => (stage.sheets.has(stage.under) && viewUnder(stage.under) ? stage.under : "");

useStudio.subscribe(({ selection, opened }, before) => {
  const first = selection !== before.selection && firstChosen(selection);
  if (first) stage.under = split(first)[0];
  else if (opened !== before.opened) stage.under = "";
});
