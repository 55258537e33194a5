/** A plan as `plan/view.py` draws it. */

export type { Json } from "./json";
export type Origin = "built-in" | "workspace" | "mcp";
export type XY = [number, number];

/** The id of the card that holds the inputs. No step can have it. */
export const INPUTS = "(inputs)";

/** One way out of a step: a rule by its index, or `on_error`. */
export interface Port {
  id: number | "error";
  label: string;
  /** Its condition as a person would type it. */
  text: string;
  ends: boolean;
  repeat: number | null;
}

export interface Card {
  id: string;
  name: string;
  description: string;
  tool: string;
  origin: Origin | null;
  /** Its arguments on one line. */
  summary: string;
  /** Short words for what changes how it runs, such as `each #list`. */
  traits: string[];
  ports: Port[];
}

export interface PlanEdge {
  /** A step's id, or for a data edge perhaps an input's name. */
  source: string;
  target: string;
  kind: "route" | "repeat" | "error" | "data" | "depends";
  rule: number | null;
}

export interface PlanInput {
  name: string;
  /** The default as a person would type it; null if the input is required. */
  text: string | null;
}

export interface PlanView {
  name: string;
  description: string;
  inputs: PlanInput[];
  cards: Card[];
  edges: PlanEdge[];
  layout: Record<string, XY>;
}

export const edgeId = ({ source, target, kind, rule }: PlanEdge) => `${source}>${target}:${kind}${rule ?? ""}`;
