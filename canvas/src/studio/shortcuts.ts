import { DEBUG_SHORTCUTS } from "../debug/live/actions";
import {
  addStep,
  connectSelection,
  deleteSelection,
  duplicate,
  groupSelection,
  open,
  relabelSelection,
  selectAll,
  selectNeighbour,
  tidy,
  ungroupSelection,
  view,
} from "../editing/actions";
import { presentFrame } from "../editing/frames";
import { present } from "../present/Present";
import { openInstructions } from "../proposal/ProposalPanel";
import { command, startRun } from "./running";
import { select, useStudio } from "./store";
import { redo, undo } from "./transport";

export interface Shortcut {
  group: string;
  label: string;
  /** Such as `Mod+Shift+Z`, where Mod is Ctrl or ⌘. */
  keys: string[];
  /** Left out where the browser or React Flow does the work. */
  act?: () => unknown;
  /** It holds only for a plan that can be edited. */
  edits?: boolean;
  /** It holds on the canvas, unless this says the whole Studio outside its fields, or in those too. */
  where?: "studio" | "anywhere";
}

const group = (name: string, shortcuts: Omit<Shortcut, "group">[]) =>
  shortcuts.map((each) => ({ group: name, ...each }));

export const SHORTCUTS: Shortcut[] = [
  ...group("Run", [
    { label: "Run", keys: ["Mod+Enter"], where: "anywhere", act: () => startRun() },
    { label: "Stop", keys: ["Mod+."], where: "anywhere", act: () => command({ do: "stop" }) },
  ]),
  ...group("Debug", DEBUG_SHORTCUTS),
  ...group("Edit", [
    { label: "Add a step after the selected one", keys: ["A"], edits: true, act: () => addStep() },
    { label: "Connect the selected step", keys: ["C"], edits: true, act: connectSelection },
    { label: "Relabel the selected route", keys: ["F2"], edits: true, act: relabelSelection },
    { label: "Delete", keys: ["Delete", "Backspace"], edits: true, act: deleteSelection },
    { label: "Duplicate", keys: ["Mod+D"], edits: true, act: duplicate },
    { label: "Group the selected steps", keys: ["Mod+G"], edits: true, act: groupSelection },
    { label: "Ungroup", keys: ["Mod+Shift+G"], edits: true, act: ungroupSelection },
    { label: "Copy, cut, paste", keys: ["Mod+C", "Mod+X", "Mod+V"] },
    { label: "Move the focused cards", keys: ["Arrows"] },
    { label: "Tidy the layout", keys: ["T"], edits: true, act: () => tidy(presentFrame()) },
    { label: "Edit by instruction", keys: ["I"], edits: true, act: openInstructions },
    { label: "Undo", keys: ["Mod+Z"], edits: true, where: "studio", act: undo },
    { label: "Redo", keys: ["Mod+Shift+Z", "Mod+Y"], edits: true, where: "studio", act: redo },
  ]),
  ...group("Select", [
    { label: "Find a step", keys: ["/", "Mod+F"], act: () => open({ kind: "find" }) },
    { label: "Next step", keys: ["J"], act: () => selectNeighbour(1) },
    { label: "Previous step", keys: ["K"], act: () => selectNeighbour(-1) },
    { label: "Go through cards and edges, and select", keys: ["Tab", "Enter"] },
    { label: "Select several", keys: ["Shift+click", "Shift+drag"] },
    { label: "Select all", keys: ["Mod+A"], act: selectAll },
    { label: "Leave a field, or select nothing", keys: ["Escape"], act: () => select({}) },
  ]),
  ...group("View", [
    { label: "Fit the plan", keys: ["F"], act: () => view("fit") },
    { label: "Zoom in", keys: ["="], act: () => view("in") },
    { label: "Zoom out", keys: ["-"], act: () => view("out") },
    { label: "Present", keys: ["Shift+P"], where: "studio", act: present },
    { label: "This list", keys: ["?"], where: "studio", act: () => useStudio.setState({ showsShortcuts: true }) },
  ]),
];
