import { type ComponentType, createContext } from "react";
import type { PlanEdge } from "../model/plan";

/** What a host adds to the cards and edges of a graph. */
export interface Extras {
  /** On the top edge of each step's card. `step` is its name. */
  badges?: ComponentType<{ step: string }>[];
  /** Inside the card of each step of the open file, after all else. */
  CardTools?: ComponentType<{ step: string }>;
  /** On the selected edge, if that is part of the open file. */
  EdgeTools?: ComponentType<{ edge: PlanEdge }>;
  /** In the row of each open group of the open file. */
  GroupTools?: ComponentType<{ step: string }>;
  /** The address at which an inner plan can be edited. */
  planLink?: (plan: string) => string;
}

export const ExtrasContext = createContext<Extras>({});
