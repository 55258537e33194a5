/** What dragging and clicking on the canvas mean. */

import type { ReactFlowProps } from "@xyflow/react";
import { Cable, ClipboardPaste, Copy, CopyPlus, LayoutGrid, Pencil, Plus, Power, Scissors, Trash2 } from "lucide-react";
import { stepMenu } from "../debug/live/actions";
import type { CardNode, LineEdge } from "../graph/elements";
import type { Outlet } from "../model/generated";
import { isChild, split } from "../model/paths";
import { INPUTS, type PlanEdge } from "../model/plan";
import { keysOf } from "../studio/keys";
import { select, showSideTab } from "../studio/store";
import { edit } from "../studio/transport";
import type { MenuItem, Point } from "../ui/overlays";
import {
  addStep,
  areAllOff,
  connect,
  connectSelection,
  deleteSelection,
  disconnect,
  duplicate,
  edgeOfRule,
  hasLabel,
  open,
  selectedSteps,
  switchSteps,
  tidy,
} from "./actions";
import { copy, pasteAt } from "./clipboard";
import { positionAt } from "./placing";

type Pointer = { clientX: number; clientY: number };

/** React Flow ends a re-pointing as a connection too. */
let isRepointing = false;

export const pointOf = ({ clientX, clientY }: Pointer): Point => ({ x: clientX, y: clientY });
const releasedAt = (event: MouseEvent | TouchEvent) =>
  pointOf("changedTouches" in event ? (event.changedTouches[0] as Touch) : event);

function outletOf(card: string, handle: string): Outlet {
  if (card === INPUTS) return { source: handle, port: "output" };
  const port = handle.replace("new-", "");
  return { source: card, port: port === "output" || port === "route" || port === "error" ? port : Number(port) };
}

const isInWell = ({ x, y }: Point) =>
  [...document.querySelectorAll(".pb-well")].some((well) => {
    const { left, right, top, bottom } = well.getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  });

/** The whole of a card takes a drop, not just its handle. */
function foundAt({ x, y }: Point) {
  const elements = document.elementsFromPoint(x, y);
  const data = (name: string) => elements.find((each) => each.hasAttribute(name))?.getAttribute(name) ?? null;
  const isOnPane = Boolean(elements[0]?.closest(".react-flow__pane")) && !elements[0]?.closest(".react-flow__node");
  return { step: data("data-step"), port: data("data-port"), input: data("data-input"), isOnPane };
}

export function edgeActions(edge: PlanEdge, at?: Point): MenuItem[] {
  return [
    { label: "Insert a step", icon: Plus, keys: "A", act: () => open({ kind: "palette", onEdge: edge, at }) },
    ...(hasLabel(edge)
      ? [{ label: "Relabel", icon: Pencil, keys: "F2", act: () => open({ kind: "label", edge }) }]
      : []),
    { label: "Delete the edge", icon: Trash2, keys: "Delete", danger: true, act: () => disconnect(edge) },
  ];
}

const stepActions = (): MenuItem[] => [
  { label: "Add a step after", icon: Plus, keys: "A", act: addStep },
  { label: "Connect", icon: Cable, keys: "C", act: connectSelection },
  { label: "Duplicate", icon: CopyPlus, keys: keysOf("Mod+D"), act: duplicate },
  { label: "Cut", icon: Scissors, keys: keysOf("Mod+X"), act: () => copy(true) },
  { label: "Copy", icon: Copy, keys: keysOf("Mod+C"), act: () => copy() },
  {
    label: areAllOff(selectedSteps()) ? "Switch on" : "Switch off",
    icon: Power,
    act: () => switchSteps(selectedSteps()),
  },
  { label: "Delete", icon: Trash2, keys: "Delete", danger: true, act: deleteSelection },
];

function showMenu(event: Pointer & { preventDefault: () => void }, items: MenuItem[]) {
  event.preventDefault();
  open({ kind: "menu", at: pointOf(event), items });
}

const addAt = (at: Point, from?: Outlet) => open({ kind: "palette", at, from, position: positionAt(at) });

export const GESTURES: ReactFlowProps<CardNode, LineEdge> = {
  nodesConnectable: true,
  connectOnClick: false,
  reconnectRadius: 14,
  onConnectEnd(event, { fromHandle, toNode, isValid }) {
    if (isRepointing || !fromHandle?.id) return;
    const [at, from] = [releasedAt(event), outletOf(fromHandle.nodeId, fromHandle.id)];
    if (isInWell(at)) return;
    const { step, isOnPane } = foundAt(at);
    const target = step ?? (isValid ? toNode?.id : null);
    if (target && (target !== from.source || from.port !== "output")) connect(from, target);
    else if (!target && isOnPane) addAt(at, from);
  },
  onReconnectStart() {
    isRepointing = true;
  },
  onReconnect() {},
  onReconnectEnd(event, { data }, fixedEnd, { toHandle }) {
    queueMicrotask(() => {
      isRepointing = false;
    });
    const { step, port, input } = foundAt(releasedAt(event));
    const card = step ?? (input ? INPUTS : toHandle?.nodeId);
    if (!data || !card || isInWell(releasedAt(event))) return;
    const { edge } = data;
    if (fixedEnd === "source") {
      if (card !== INPUTS && card !== edge.target) edit({ op: "reconnect", edge, target: card });
      return;
    }
    const usual = edge.kind === "error" ? "error" : hasLabel(edge) ? "route" : "output";
    const handle = input ?? port ?? (toHandle?.nodeId === card ? toHandle.id : null);
    if (handle || card !== edge.source) edit({ op: "reconnect", edge, ...outletOf(card, handle ?? usual) });
  },
  onDoubleClick(event) {
    const at = pointOf(event);
    const { step, port, input } = foundAt(at);
    if (step && port && port !== "error" && !isInWell(at))
      open({ kind: "label", edge: edgeOfRule(step, Number(port)) });
    else if (step || input) showSideTab("edit");
    else if ((event.target as Element).matches(".react-flow__pane") && !isInWell(at)) addAt(at);
  },
  onEdgeDoubleClick(_, { data }) {
    if (data && hasLabel(data.edge) && !isChild(data.edge.target)) open({ kind: "label", edge: data.edge });
  },
  onNodeContextMenu(event, { id }) {
    if (split(id)[1] === INPUTS) return;
    if (!selectedSteps().includes(id)) select({ steps: [id] });
    if (isChild(id)) showMenu(event, stepMenu(id));
    else showMenu(event, selectedSteps().length > 1 ? stepActions() : [...stepMenu(id), ...stepActions()]);
  },
  onSelectionContextMenu: (event) => showMenu(event, stepActions()),
  onEdgeContextMenu(event, { data }) {
    if (!data || isChild(data.edge.target)) return;
    select({ edge: data.edge });
    showMenu(event, edgeActions(data.edge, pointOf(event)));
  },
  onPaneContextMenu(event) {
    if (isInWell(pointOf(event))) return event.preventDefault();
    showMenu(event, [
      { label: "Add a step here", icon: Plus, act: () => addAt(pointOf(event)) },
      { label: "Paste here", icon: ClipboardPaste, act: () => pasteAt(positionAt(pointOf(event))) },
      { label: "Tidy the layout", icon: LayoutGrid, keys: "T", act: tidy },
    ]);
  },
};
