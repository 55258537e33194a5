/** The bundle's entry. `pages/parts/widgets/component.py` calls `mount` with each update. */

import "./ui/base.css";
import "./studio/elsewhere";
import "./studio/leaving";
import { createRoot, type Root } from "react-dom/client";
import { Viewer } from "./graph/Viewer";
import type { Drawing, GraphClick, RunData, RunSources, Update, ValueView } from "./model/generated";
import { parseJson } from "./model/json";
import { share } from "./model/share";
import { RunEvidence, RunInspector, RunValue } from "./runs/RunInspector";
import { AnswerSources, serveRunSources } from "./runs/RunSources";
import { serveSources } from "./sources/server";
import { Studio } from "./studio/Studio";
import { disconnect, receive, request } from "./studio/transport";
import { ToolEditor } from "./tools/ToolEditor";

interface Component {
  data: Uint8Array;
  parentElement: HTMLElement;
  setStateValue: (name: string, value: unknown) => void;
}

type Data =
  | { studio: Update; tool?: string }
  | { graph: Drawing }
  | { evidence: RunData }
  | { why: GraphClick }
  | { value: ValueView }
  | { sources: RunSources };

/** Streamlit remounts a component now and then. Its root lives here, so that zoom and selection are kept. */
const roots = new Map<string, { element: HTMLElement; root: Root; props?: Omit<Drawing, "key"> }>();

/** Each run's values have keys of their own, so their roots would pile up. */
const valueKeys = new Set<string>();

function dropValuesOutOfSight() {
  for (const key of valueKeys) {
    if (roots.get(key)?.element.isConnected) continue;
    roots.get(key)?.root.unmount();
    roots.delete(key);
    valueKeys.delete(key);
  }
}

const FROM_THE_STUDIO: Parameters<typeof serveSources>[0] = {
  citations: (step, lap) => request("citations", { step, lap }),
  open: (cited) => request("open_source", { cited }),
};

await new Promise((onload) => {
  const href = import.meta.url.replace("canvas.js", "canvas.css");
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload }));
});

export function mount({ data, parentElement, setStateValue }: Component) {
  const given = parseJson<Data>(new TextDecoder().decode(data));
  const key = "graph" in given ? given.graph.key : "value" in given ? given.value.key : Object.keys(given).join();
  let mounted = roots.get(key);
  if (!mounted) {
    dropValuesOutOfSight();
    const element = document.createElement("div");
    mounted = { element, root: createRoot(element) };
    roots.set(key, mounted);
  }
  const isAttached = mounted.element.parentElement === parentElement;
  if (!isAttached) parentElement.replaceChildren(mounted.element);
  if ("graph" in given) {
    const { key, ...props } = given.graph;
    mounted.props = share(mounted.props, props);
    mounted.root.render(<Viewer {...mounted.props} />);
  } else if ("evidence" in given) {
    mounted.root.render(<RunEvidence {...given.evidence} />);
  } else if ("value" in given) {
    const { key, ...props } = given.value;
    valueKeys.add(key);
    mounted.root.render(<RunValue {...props} />);
  } else if ("why" in given) {
    mounted.root.render(<RunInspector {...given.why} />);
  } else if ("sources" in given) {
    serveRunSources(given.sources, (asked) => setStateValue("mail", asked));
    mounted.root.render(<AnswerSources {...given.sources} />);
  } else {
    serveSources(FROM_THE_STUDIO);
    receive(given.studio, (mail) => setStateValue("mail", mail));
    if (given.tool) {
      mounted.root.render(
        <div className="pb">
          <ToolEditor key={given.tool} name={given.tool} />
        </div>,
      );
    } else if (!isAttached) mounted.root.render(<Studio />);
  }
}

export function unmount() {
  const [studio, tool] = [roots.get("studio"), roots.get("studio,tool")];
  // An editor that is out of sight must not go on sending its text.
  if (tool && !tool.element.isConnected) tool.root.render(null);
  if (!studio?.element.isConnected && !tool?.element.isConnected) disconnect();
}
