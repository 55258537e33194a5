import { type ComponentType, createContext } from "react";
import type { PlanEdge } from "../model/plan";

/** What a host adds to the cards and edges of a graph. */
export interface Extras {
  /** On the top edge of each step's card. */
  badges?: ComponentType<{ step: string }>[];
  /** Inside each step's card, after all else. */
  CardTools?: ComponentType<{ step: string }>;
  /** On the selected edge. */
  EdgeTools?: ComponentType<{ edge: PlanEdge }>;
}

export const ExtrasContext = createContext<Extras>({});
