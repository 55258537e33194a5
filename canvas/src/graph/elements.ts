/** From a plan and a run to React Flow's nodes and edges. */

import { type Edge, type Node, Position } from "@xyflow/react";
import { lapToShow, statusOf } from "../model/children";
import { count } from "../model/format";
import { jsonOrText } from "../model/json";
import { isNode, rulesTaken } from "../model/nodes";
import { type Card, edgeId, INPUTS, type PlanEdge, type PlanInput, type PlanView, type Port } from "../model/plan";
import { marksOf } from "../model/previews";
import { type Frame, isThinking, type Run, type StepRecord, type StepStatus, type Stream, written } from "../model/run";
import type { Board, Sheet } from "./board";
import type { Course } from "./course";
import { type Box, INLET_Y, portHandle, startOf } from "./geometry";
import { isRoute } from "./links";
import { allLevels, type Level } from "./unfolding";

/** What is laid over a plan. */
export interface Overlay {
  run?: Run | null;
  /** By path. */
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
  status: StepStatus;
  stream: string | null;
  isThinking: boolean;
  stale: boolean;
  /** The handles of the ports taken. */
  taken: string[];
  counts: Record<string, number> | null;
  /** The height that its children take, or 0. */
  well: number;
  /** Whether it is part of the open file. */
  isOwn: boolean;
};

export type StepNode = Node<StepData, "step">;
/** A conversation's history is too long for a card, so it is counted. */
function shownText(view: PlanView, name: string, text: string | null) {
  const history = view.chat && name === "history" && text ? jsonOrText(text) : null;
  if (marksOf(history).length) return "earlier messages";
  return Array.isArray(history) ? count(history.length, "earlier message") : text;
}

export type InputsNode = Node<{ inputs: PlanInput[] }, "inputs">;
export type CardNode = StepNode | InputsNode;
type EdgeState = "idle" | "active" | "taken" | "faded" | "missed";
export type LineEdge = Edge<LineData, "line">;
/** A hidden edge has no course. */
type LineData = { edge: PlanEdge; course: Course | null; state: EdgeState; isOwn: boolean };

/** The handles of the ports taken in any lap, by step. */
function portsTaken(frame: Frame | null): Map<string, string[]> {
  const taken = new Map<string, string[]>();
  for (const record of frame?.records.values() ?? []) {
    const { id, status, to } = record;
    const isHandled = status === "failed" && to.length > 0;
    const ports: Port["id"][] =
      isHandled && !isNode(record) ? ["error"] : isHandled || status === "done" ? rulesTaken(record) : [];
    if (ports.length) taken.set(id, [...new Set([...(taken.get(id) ?? []), ...ports.map(portHandle)])]);
  }
  return taken;
}

/** A node's id is its card's name. Parents come before their children, as React Flow needs. */
export function nodesOf(board: Board, overlay: Overlay): CardNode[] {
  return allLevels(board.top).flatMap((level) => {
    const parentId = level.under.slice(0, -1);
    const parent = board.boxes.get(parentId);
    const nodes = nodesIn(level, board.sheets.get(level.under) as Sheet, overlay);
    if (!parent) return nodes;
    return nodes.map((node) => ({
      ...node,
      parentId,
      position: { x: node.position.x - parent.x, y: node.position.y - parent.y },
      ...(!level.isOwn && { draggable: false, connectable: false }),
      selectable: node.type === "step",
    }));
  });
}

function nodesIn(level: Level, { boxes }: Sheet, overlay: Overlay): CardNode[] {
  const { under, view, frame } = level;
  const nodes: CardNode[] = [];
  const [inputsBox, taken] = [boxes.get(INPUTS), portsTaken(frame)];
  if (inputsBox) {
    const typed = new Map(Object.entries(level.inputs));
    const inputs = view.inputs.map((input) => ({
      ...input,
      text: shownText(view, input.name, typed.get(input.name) ?? input.text),
    }));
    nodes.push({ id: under + INPUTS, type: "inputs", ariaLabel: "Inputs", ...placed(inputsBox), data: { inputs } });
  }
  for (const card of view.cards) {
    const box = boxes.get(card.id);
    if (!box) continue;
    const [id, stale] = [under + card.id, level.isStale(card.id)];
    const record = (overlay.run && frame && lapToShow(overlay.run, frame, card.id)) ?? null;
    const stream = record?.status === "running" ? overlay.streams?.[frame?.prefix + card.id] : undefined;
    const data: StepData = {
      card,
      record,
      status: overlay.run && frame && record ? statusOf(overlay.run, frame, record) : "pending",
      stream: written(stream),
      isThinking: isThinking(stream),
      stale,
      taken: (!stale && taken.get(card.id)) || [],
      counts: overlay.counts?.[id] ?? null,
      well: box.well ?? 0,
      isOwn: level.isOwn,
    };
    // children.css lets an open parent take the pointer only outside its well.
    const style = box.well ? ({ pointerEvents: "none" } as const) : undefined;
    nodes.push({ id, type: "step", ariaLabel: `Step ${id} ${card.name}`.trim(), ...placed(box), style, data });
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

/** An edge between children has their names at its ends. `inHand` holds the cards and edges that hide no edge. */
export function edgesOf(board: Board, overlay: Overlay, inHand: ReadonlySet<unknown>): LineEdge[] {
  const edges = allLevels(board.top).flatMap((level) => {
    const { under, view, frame } = level;
    const [{ boxes, routes }, taken] = [board.sheets.get(under) as Sheet, portsTaken(frame)];
    return view.edges.map((own, index): LineEdge => {
      const { card, handle } = startOf(own, boxes);
      const edge = under ? { ...own, source: under + own.source, target: under + own.target } : own;
      const count = overlay.counts?.[under + card]?.[handle];
      const state = count === undefined ? stateOf(own, card, handle, level, taken) : count ? "taken" : "missed";
      const isShown = routes.shows(index) || [under + card, edge.target, edgeId(edge)].some((id) => inHand.has(id));
      return {
        id: edgeId(edge),
        type: "line",
        source: under + card,
        sourceHandle: handle,
        target: edge.target,
        targetHandle: "in",
        ariaLabel: `${edge.kind} edge from ${edge.source} to ${edge.target}`,
        data: { edge, course: isShown ? routes.courseOf(index) : null, state, isOwn: level.isOwn },
        focusable: isShown,
      };
    });
  });
  // Routes come last, so that they lie on top and take the click where lines cross.
  const layer = ({ data }: LineEdge) => Number(data && isRoute(data.edge));
  return edges.sort((a, b) => layer(a) - layer(b));
}

function stateOf(
  edge: PlanEdge,
  card: string,
  handle: string,
  { frame, isStale }: Level,
  taken: Map<string, string[]>,
): EdgeState {
  if (!frame || isStale(card) || isStale(edge.target)) return "idle";
  const from = card === INPUTS ? "done" : (frame.latest.get(card)?.status ?? "pending");
  const to = frame.latest.get(edge.target)?.status ?? "pending";
  const isLeftOut = (status: string) => status === "skipped" || status === "blocked";
  // A step that was added after a failure was added because of it.
  const isTold = from === "failed" && Boolean(frame.latest.get(edge.target)?.added);
  const passed = isRoute(edge)
    ? taken.get(card)?.includes(handle)
    : (from === "done" || isTold) && to !== "pending" && !isLeftOut(to);
  if (passed) return to === "running" ? "active" : "taken";
  return isLeftOut(from) || isLeftOut(to) || (isRoute(edge) && (from === "done" || from === "failed"))
    ? "faded"
    : "idle";
}
