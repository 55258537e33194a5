/** What the palette, Find and Connect offer. */

import { Flag, Repeat, Split } from "lucide-react";
import type { Outlet, ToolView } from "../model/generated";
import { split } from "../model/paths";
import { type Card, GROUP } from "../model/plan";
import { part, toast } from "../studio/store";
import { mayEditTools, newTool } from "../tools/opening";
import { ToolIcon } from "../ui/icons";
import { addTool, cardOf, closeInOn, connect, open, selectedSteps } from "./actions";
import { cardsUnder } from "./frames";
import type { Choice } from "./Picker";
import type { Placing } from "./state";

const BUILT_IN_GROUPS = {
  Models: ["llm", "classify", "solve", "agent", "planner"],
  Compute: ["text", "calculator", "python"],
  "Look up": ["search", "wikipedia", "retrieve", "read", "http"],
  Flow: ["ask", "wait", "plan"],
};
/** What other editors call such a step. */
const KNOWN_AS: Record<string, string> = {
  llm: "prompt model chat ai",
  classify: "label router",
  planner: "replan execute rewoo",
  text: "template set",
  python: "code script function",
  search: "web",
  retrieve: "rag documents knowledge",
  read: "pdf word excel file document extractor page scrape",
  http: "api request webhook",
  ask: "human person approval",
  wait: "delay sleep",
  plan: "subflow workflow",
};
const ORDER = Object.values(BUILT_IN_GROUPS).flat();

function groupOf({ name, origin }: ToolView): string {
  if (origin !== "built-in") return origin === "mcp" ? "MCP servers" : "Your tools";
  return Object.entries(BUILT_IN_GROUPS).find(([, names]) => names.includes(name))?.[0] ?? "Other";
}

export function toolChoices(placing: Placing): Choice[] {
  const place = (tool: ToolView) => (tool.origin === "built-in" && ORDER.indexOf(tool.name) + 1) || ORDER.length + 1;
  const tools = part("tools")
    .toSorted((a, b) => place(a) - place(b) || b.origin.localeCompare(a.origin))
    .map((tool) => ({
      id: tool.name,
      title: tool.name,
      detail: tool.description.split("\n")[0],
      aliases: [...tool.aliases, ...((tool.origin === "built-in" && KNOWN_AS[tool.name]?.split(" ")) || [])],
      group: groupOf(tool),
      icon: <ToolIcon tool={tool.name} origin={tool.origin} />,
      pick: () => addTool(tool.name, placing),
    }));
  if (part("round")) return tools; // a planner's round has no groups or routes
  const served = tools.findIndex(({ group }) => group === "MCP servers");
  const listed: Choice[] = tools;
  listed.splice(served < 0 ? tools.length : served, 0, ...newToolChoice(placing));
  return [...listed, groupChoice(placing), ...endChoice(placing.from), ...routeChoices(placing)];
}

function newToolChoice(placing: Placing): Choice[] {
  if (!mayEditTools()) return [];
  return [
    {
      id: "new tool",
      title: "New tool",
      detail: "Write a Python function of your own, and add a step that calls it.",
      aliases: ["custom", "create"],
      isFallback: true,
      group: "Your tools",
      icon: <ToolIcon tool="" origin="workspace" />,
      pick: () => newTool({ name: "", onMade: (tool) => addTool(tool, placing) }),
    },
  ];
}

const groupChoice = (placing: Placing): Choice => ({
  id: GROUP,
  title: "group",
  detail: "Several steps as one, such as to run them all for each item of a list.",
  aliases: ["iteration", "map", "batch", "container", "subgraph"],
  group: "Several steps",
  icon: <ToolIcon tool="group" origin="built-in" />,
  pick: () => addTool(GROUP, placing),
});

/** Other editors have steps for these. With a step to start from, picking one begins its route. */
function routeChoices({ from, onEdge, position }: Placing): Choice[] {
  const source = from?.source ?? onEdge?.source ?? selectedSteps()[0] ?? "";
  const route: Outlet | undefined = cardOf(source) && { source, port: "route" };
  const helps = [
    {
      title: "If / else: a route",
      words:
        "if else elif switch case branch condition conditional when decision 如果 否则 条件 判断 分支 条件分支 条件判断 选择",
      detail:
        'A choice needs no step. Drag a card\'s "+\u00a0route" to each branch, and label it, such as amount > 100.',
      Icon: Split,
      popup: { kind: "palette", from: route, position } as const,
    },
    {
      title: "Loop: a route back",
      words: "loop repeat while until for each foreach iterate 循环 重复 迭代 遍历",
      detail:
        'Drag a card\'s "+\u00a0route" to an earlier step. To go through a list, set "For each" under Flow, on a step or a group.',
      Icon: Repeat,
      popup: { kind: "connect", from: route } as const,
    },
  ];
  return helps.map(({ title, words, detail, Icon, popup }) => ({
    id: title,
    title,
    detail,
    aliases: words.split(" "),
    isHelp: true,
    icon: (
      <span className="pb-tool-icon">
        <Icon />
      </span>
    ),
    pick: () => (route ? open(popup) : toast(detail)),
  }));
}

function endChoice(from: Outlet | undefined): Choice[] {
  if (!from || from.port === "output") return [];
  const icon = (
    <span className="pb-tool-icon">
      <Flag />
    </span>
  );
  return [
    {
      id: "END",
      title: "END",
      detail: "End this path here.",
      group: "No step",
      icon,
      pick: () => connect(from, "END"),
    },
  ];
}

function stepChoice(card: Card, pick: () => void): Choice {
  return {
    id: card.id,
    title: `#${card.id} ${card.name}`.trim(),
    aliases: [card.id, card.name],
    detail: [card.tool, card.summary, card.description].filter(Boolean).join(" · "),
    icon: <ToolIcon tool={card.tool} origin={card.origin} />,
    pick,
  };
}

/** Children come after the plan's own steps. */
export function findChoices(): Choice[] {
  const { plans, planned } = part("inner");
  const children = Object.entries(planned).flatMap(
    ([parent, { plan }]) => plans[plan ?? ""]?.cards.map((card) => ({ ...card, id: `${parent}/${card.id}` })) ?? [],
  );
  return [...part("graph").cards, ...children].map((card) => stepChoice(card, () => closeInOn(card.id)));
}

/** First the selected step's ways out, then the steps that one of them can lead to. */
export function connectChoices(from: Outlet | undefined): Choice[] {
  if (from) {
    const steps = cardsUnder(split(from.source)[0]).map((card) => stepChoice(card, () => connect(from, card.id)));
    return [...steps, ...endChoice(from)];
  }
  const card = cardOf(selectedSteps()[0] ?? "");
  if (!card) return [];
  const rules = card.ports.filter((port) => port.id !== "error");
  const ways: [Outlet["port"], string, string][] = [
    ["output", "Output", "Pass its output to another step."],
    ["route", "New route", "Choose what runs next."],
    ...rules.map(({ id, label }): [Outlet["port"], string, string] => [id, label, "Lead this route to another step."]),
    ["error", "On error", "Choose what runs if it fails."],
  ];
  return ways.map(([port, title, detail]) => ({
    id: String(port),
    title,
    detail,
    pick: () => open({ kind: "connect", from: { source: card.id, port } }),
  }));
}
