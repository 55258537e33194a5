import { type ComponentType, createContext } from "react";
import type { PlanEdge } from "../model/plan";

/** What a host adds to the cards and edges of a graph. */
export interface Extras {
  /** On the top edge of each step's card. `step` is its name. */
  badges?: ComponentType<{ step: string }>[];
  /** Inside each top-level step's card, after all else. */
  CardTools?: ComponentType<{ step: string }>;
  /** On the selected edge, unless that joins children. */
  EdgeTools?: ComponentType<{ edge: PlanEdge }>;
  /** The address at which an inner plan can be edited. */
  planLink?: (plan: string) => string;
}

export const ExtrasContext = createContext<Extras>({});
