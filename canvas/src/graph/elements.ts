/** From a plan and a run to React Flow's nodes and edges. */

import { type Edge, type Node, Position } from "@xyflow/react";
import { type Card, edgeId, INPUTS, type PlanEdge, type PlanInput, type PlanView, type Port } from "../model/plan";
import { isThinking, type Run, type StepRecord, type Stream, written } from "../model/run";
import { type Box, type Boxes, INLET_Y, portHandle, startOf } from "./geometry";

/** What is laid over a plan. */
export interface Overlay {
  run?: Run | null;
  streams?: Record<string, Stream>;
  /** Steps whose evidence no longer belongs to the plan and inputs shown. */
  stale?: ReadonlySet<string>;
  /** Texts to show in place of the inputs' defaults. */
  inputs?: Record<string, string>;
  /** A number for each port, by step and handle, such as how many cases took it. */
  counts?: Record<string, Record<string, number>> | null;
}

export type StepData = {
  card: Card;
  record: StepRecord | null;
  stream: string | null;
  isThinking: boolean;
  stale: boolean;
  /** The handles of the ports taken. */
  taken: string[];
  counts: Record<string, number> | null;
};

export type StepNode = Node<StepData, "step">;
export type InputsNode = Node<{ inputs: PlanInput[] }, "inputs">;
export type CardNode = StepNode | InputsNode;
export type EdgeState = "idle" | "active" | "taken" | "faded" | "missed";
export type LineEdge = Edge<{ edge: PlanEdge; lane: number | null; state: EdgeState }, "line">;

/** The handles of the ports taken in any lap, by step. */
export function portsTaken(run: Run | null | undefined): Map<string, string[]> {
  const taken = new Map<string, string[]>();
  for (const { id, rule, status, to } of run?.records.values() ?? []) {
    const port: Port["id"] | null = status === "failed" && to.length ? "error" : status === "done" ? rule : null;
    if (port !== null) taken.set(id, [...new Set([...(taken.get(id) ?? []), portHandle(port)])]);
  }
  return taken;
}

export function nodesOf(view: PlanView, boxes: Boxes, overlay: Overlay, taken: Map<string, string[]>): CardNode[] {
  const nodes: CardNode[] = [];
  const inputsBox = boxes.get(INPUTS);
  if (inputsBox) {
    const typed = new Map(Object.entries(overlay.inputs ?? {}));
    const inputs = view.inputs.map(({ name, text }) => ({ name, text: typed.get(name) ?? text }));
    nodes.push({ id: INPUTS, type: "inputs", ariaLabel: "Inputs", ...placed(inputsBox), data: { inputs } });
  }
  for (const card of view.cards) {
    const box = boxes.get(card.id);
    if (!box) continue;
    const record = overlay.run?.latest.get(card.id) ?? null;
    const stale = overlay.stale?.has(card.id) ?? false;
    const stream = record?.status === "running" ? overlay.streams?.[card.id] : undefined;
    const data: StepData = {
      card,
      record,
      stream: written(stream),
      isThinking: isThinking(stream),
      stale,
      taken: (!stale && taken.get(card.id)) || [],
      counts: overlay.counts?.[card.id] ?? null,
    };
    nodes.push({ id: card.id, type: "step", ariaLabel: `Step ${card.id} ${card.name}`.trim(), ...placed(box), data });
  }
  return nodes;
}

/** Sizes and handles are given, so edges are drawn in the first frame and follow a change of ports. */
function placed({ x, y, width, height, outlets }: Box) {
  const point = { width: 0, height: 0 };
  const handles = [
    { id: "in", type: "target" as const, position: Position.Left, x: 0, y: INLET_Y, ...point },
    ...Object.entries(outlets).map(([id, y]) => {
      return { id, type: "source" as const, position: Position.Right, x: width, y, ...point };
    }),
  ];
  return { position: { x, y }, width, height, measured: { width, height }, handles };
}

export function edgesOf(
  view: PlanView,
  boxes: Boxes,
  lanes: (number | null)[],
  overlay: Overlay,
  taken: Map<string, string[]>,
): LineEdge[] {
  const edges = view.edges.map((edge, index): LineEdge => {
    const { card, handle } = startOf(edge, boxes);
    return {
      id: edgeId(edge),
      type: "line",
      source: card,
      sourceHandle: handle,
      target: edge.target,
      targetHandle: "in",
      ariaLabel: `${edge.kind} edge from ${edge.source} to ${edge.target}`,
      data: { edge, lane: lanes[index] ?? null, state: stateOf(edge, card, handle, overlay, taken) },
    };
  });
  // Routes come last, so that they lie on top and take the click where lines cross.
  return edges.sort((a, b) => Number(isRoute(a.data?.edge)) - Number(isRoute(b.data?.edge)));
}

const isRoute = (edge: PlanEdge | undefined) => edge?.kind !== "data" && edge?.kind !== "depends";

function stateOf(
  edge: PlanEdge,
  card: string,
  handle: string,
  overlay: Overlay,
  taken: Map<string, string[]>,
): EdgeState {
  const { run, stale, counts } = overlay;
  const count = counts?.[card]?.[handle];
  if (count !== undefined) return count ? "taken" : "missed";
  if (!run || stale?.has(card) || stale?.has(edge.target)) return "idle";
  const from = card === INPUTS ? "done" : (run.latest.get(card)?.status ?? "pending");
  const to = run.latest.get(edge.target)?.status ?? "pending";
  const isLeftOut = (status: string) => status === "skipped" || status === "blocked";
  const passed = isRoute(edge)
    ? taken.get(card)?.includes(handle)
    : from === "done" && to !== "pending" && !isLeftOut(to);
  if (passed) return to === "running" ? "active" : "taken";
  return isLeftOut(from) || isLeftOut(to) || (isRoute(edge) && (from === "done" || from === "failed"))
    ? "faded"
    : "idle";
}
