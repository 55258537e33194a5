/** The ways from a plan into the editor of tools. */

import { Code } from "lucide-react";
import { create } from "zustand";
import { part, toast, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import type { MenuItem } from "../ui/overlays";

export interface Naming {
  name: string;
  /** The step that names the tool already. */
  step?: string;
  onMade?: (tool: string) => void;
}

export const useToolDialog = create<{ naming?: Naming; editing?: { file: string; tool: string } }>(() => ({}));

export const closeTool = () => useToolDialog.setState({}, true);
export const newTool = (naming: Naming) => useToolDialog.setState({ naming }, true);
export const showTool = (file: string, tool: string) => useToolDialog.setState({ editing: { file, tool } }, true);

/** It only hides controls. The server decides who may edit. */
export const mayEditTools = ({ parts } = useStudio.getState()) => Boolean(parts.tool_files);

export const isOwnTool = (name: string) =>
  part("tools").some((tool) => tool.origin === "workspace" && tool.name.toLowerCase() === name.toLowerCase());

export async function editTool(tool: string) {
  const file = await send("tool_file", { tool });
  if (file) showTool(file, tool);
  else if (file === null) toast(`${tool} does not come from a file in tools/.`);
}

/** A tool that is unknown may be in a file that cannot be loaded. */
export async function writeTool(tool: string, step?: string) {
  const file = await send("tool_file", { tool });
  if (file) showTool(file, tool);
  else if (file === null) newTool({ name: tool, step });
}

export const toolMenu = (tool = ""): MenuItem[] =>
  mayEditTools() && isOwnTool(tool) ? [{ label: "Edit the tool's code", icon: Code, act: () => editTool(tool) }] : [];

useStudio.subscribe(({ opened }, before) => opened !== before.opened && closeTool());
