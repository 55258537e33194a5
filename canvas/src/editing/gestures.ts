/** What dragging and clicking on the canvas mean. */

import type { ReactFlowProps } from "@xyflow/react";
import {
  Cable,
  ClipboardPaste,
  Copy,
  CopyPlus,
  Group,
  LayoutGrid,
  Pencil,
  Plus,
  Power,
  Scissors,
  Trash2,
  Ungroup,
} from "lucide-react";
import { stepMenu } from "../debug/live/actions";
import type { CardNode, LineEdge } from "../graph/elements";
import { wellAt } from "../graph/wells";
import type { Outlet } from "../model/generated";
import { split } from "../model/paths";
import { INPUTS, type PlanEdge } from "../model/plan";
import { keysOf } from "../studio/keys";
import { select, showSideTab, toast } from "../studio/store";
import { edit } from "../studio/transport";
import { toolMenu } from "../tools/opening";
import type { MenuItem, Point } from "../ui/overlays";
import {
  addStep,
  areAllOff,
  cardOf,
  connect,
  connectSelection,
  deleteSelection,
  disconnect,
  duplicate,
  edgeOfRule,
  groupSelection,
  hasLabel,
  open,
  selectedSteps,
  switchSteps,
  tidy,
  ungroupSelection,
} from "./actions";
import { copy, pasteAt } from "./clipboard";
import { isOwn, viewUnder } from "./frames";
import { positionAt } from "./placing";
import { stage } from "./state";

type Pointer = { clientX: number; clientY: number };

/** React Flow ends a re-pointing as a connection too. */
let isRepointing = false;

export const pointOf = ({ clientX, clientY }: Pointer): Point => ({ x: clientX, y: clientY });
const releasedAt = (event: MouseEvent | TouchEvent) =>
  pointOf("changedTouches" in event ? (event.changedTouches[0] as Touch) : event);

function outletOf(card: string, handle: string): Outlet {
  const [under, id] = split(card);
  if (id === INPUTS) return { source: under + handle, port: "output" };
  const port = handle.replace("new-", "");
  return { source: card, port: port === "output" || port === "route" || port === "error" ? port : Number(port) };
}

/** The frame at a point. It is null inside a parent whose steps are not part of this file. */
function frameAt(at: Point): string | null {
  const under = wellAt(at) ?? "";
  return viewUnder(under) ? under : null;
}

/** The whole of a card takes a drop, not just its handle. */
function foundAt({ x, y }: Point) {
  const elements = document.elementsFromPoint(x, y);
  const data = (name: string) =>
    elements
      .map((each) => each.closest(`[${name}]`))
      .find(Boolean)
      ?.getAttribute(name) ?? null;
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
  { label: "Group", icon: Group, keys: keysOf("Mod+G"), act: groupSelection },
  ...(selectedSteps().length === 1 && cardOf(selectedSteps()[0] ?? "")?.is_group
    ? [{ label: "Ungroup", icon: Ungroup, keys: keysOf("Mod+Shift+G"), act: ungroupSelection }]
    : []),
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

function addAt(at: Point, from?: Outlet) {
  const [under, start] = [frameAt(at), split(from?.source ?? "")[0]];
  if (under === null) return;
  if (from && start !== under && !(from.port === "output" && under.startsWith(start)))
    toast("Only a value can enter a group, and only its result leaves it. Drag from or to the group's own card.");
  else open({ kind: "palette", at, from, under, position: positionAt(at, under) });
}

export const GESTURES: ReactFlowProps<CardNode, LineEdge> = {
  nodesConnectable: true,
  connectOnClick: false,
  reconnectRadius: 14,
  onConnectEnd(event, { fromHandle, toNode, isValid }) {
    if (isRepointing || !fromHandle?.id) return;
    const [at, from] = [releasedAt(event), outletOf(fromHandle.nodeId, fromHandle.id)];
    if (frameAt(at) === null) return;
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
    const card = step ?? (input ? split(input)[0] + INPUTS : toHandle?.nodeId);
    if (!data || !card || frameAt(releasedAt(event)) === null) return;
    const { edge } = data;
    if (fixedEnd === "source") {
      if (split(card)[1] !== INPUTS && card !== edge.target) edit({ op: "reconnect", edge, target: card });
      return;
    }
    const usual = edge.kind === "error" ? "error" : hasLabel(edge) ? "route" : "output";
    const handle = (input && split(input)[1]) ?? port ?? (toHandle?.nodeId === card ? toHandle.id : null);
    if (handle || card !== edge.source) edit({ op: "reconnect", edge, ...outletOf(card, handle ?? usual) });
  },
  onDoubleClick(event) {
    const at = pointOf(event);
    const { step, port, input } = foundAt(at);
    if (step && port && port !== "error" && isOwn(step)) open({ kind: "label", edge: edgeOfRule(step, Number(port)) });
    else if (step || input) showSideTab("edit");
    else if ((event.target as Element).matches(".react-flow__pane")) addAt(at);
  },
  onEdgeDoubleClick(_, { data }) {
    if (data && hasLabel(data.edge) && data.isOwn) open({ kind: "label", edge: data.edge });
  },
  onNodeContextMenu(event, { id }) {
    if (split(id)[1] === INPUTS) return;
    if (!selectedSteps().includes(id)) select({ steps: [id] });
    if (!isOwn(id)) showMenu(event, stepMenu(id));
    else
      showMenu(
        event,
        selectedSteps().length > 1 ? stepActions() : [...stepMenu(id), ...toolMenu(cardOf(id)?.tool), ...stepActions()],
      );
  },
  onSelectionContextMenu: (event) => showMenu(event, stepActions()),
  onEdgeContextMenu(event, { data }) {
    if (!data?.isOwn) return;
    select({ edge: data.edge });
    showMenu(event, edgeActions(data.edge, pointOf(event)));
  },
  onPaneClick(event) {
    stage.under = frameAt(pointOf(event)) ?? "";
  },
  onPaneContextMenu(event) {
    const under = frameAt(pointOf(event));
    if (under === null) return event.preventDefault();
    showMenu(event, [
      { label: "Add a step here", icon: Plus, act: () => addAt(pointOf(event)) },
      { label: "Paste here", icon: ClipboardPaste, act: () => pasteAt(positionAt(pointOf(event), under), under) },
      { label: "Tidy the layout", icon: LayoutGrid, keys: "T", act: () => tidy(under) },
    ]);
  },
};
