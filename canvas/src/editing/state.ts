import type { ReactFlowInstance, XYPosition } from "@xyflow/react";
import { create } from "zustand";
import type { Boxes } from "../graph/geometry";
import type { Outlet } from "../model/generated";
import type { PlanEdge, XY } from "../model/plan";
import type { MenuItem, Point } from "../ui/overlays";

/** Where a new step goes. */
export interface Placing {
  from?: Outlet;
  onEdge?: PlanEdge;
  position?: XY;
}

export type Popup = { at?: Point } & (
  | ({ kind: "palette" } & Placing)
  | { kind: "find" }
  | { kind: "connect"; from?: Outlet }
  | { kind: "label"; edge: PlanEdge }
  | { kind: "menu"; items: MenuItem[] }
  | { kind: "delete"; ids: string[]; breaks: string[]; closers: string[] }
);

interface EditingState {
  popup: Popup | null;
  /** Cards that have been moved here, until Python confirms it. */
  moved: ReadonlyMap<string, XYPosition>;
}

export const useEditing = create<EditingState>(() => ({ popup: null, moved: new Map() }));

/** The canvas that is shown, for actions that start outside it. `boxes` and `folded` are those of its Board. */
export const stage: { flow: ReactFlowInstance | null; boxes: Boxes; folded: Boxes } = {
  flow: null,
  boxes: new Map(),
  folded: new Map(),
};
