import type { ReactFlowInstance, XYPosition } from "@xyflow/react";
import { create } from "zustand";
import type { Sheet } from "../graph/board";
import type { Outlet } from "../model/generated";
import type { PlanEdge, XY } from "../model/plan";
import type { MenuItem, Point } from "../ui/overlays";

/** Where a new step goes. */
export interface Placing {
  from?: Outlet;
  onEdge?: PlanEdge;
  position?: XY;
  /** The frame, if that is not the one of `from` or `onEdge`. */
  under?: string;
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

/** The canvas that is shown, for actions that start outside it. `under` is the frame that was last in use. */
export const stage: { flow: ReactFlowInstance | null; sheets: Map<string, Sheet>; under: string } = {
  flow: null,
  sheets: new Map(),
  under: "",
};
