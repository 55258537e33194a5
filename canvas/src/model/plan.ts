import type { Card, EdgeView } from "./generated";

export type { Card, EdgeView as PlanEdge, Input as PlanInput, PlanView, Port } from "./generated";
export type { Json } from "./json";
export type Origin = NonNullable<Card["origin"]>;
export type XY = [number, number];

/** The id of the card that holds the inputs. No step can have it. */
export const INPUTS = "(inputs)";

export const cardTitle = ({ name, description, id, node }: Card) => name || (node ? "" : description) || id;

export const edgeId = ({ source, target, kind, rule }: EdgeView) => `${source}>${target}:${kind}${rule ?? ""}`;

/** The tool of a group, in a step's form and its record. */
export const GROUP = "(group)";
