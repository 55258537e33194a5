/** The bundle's entry. `pages/parts/widgets/component.py` calls `mount` with each update. */

import "./ui/base.css";
import "./studio/leaving";
import { createRoot, type Root } from "react-dom/client";
import { Viewer, type ViewerProps } from "./graph/Viewer";
import { parseJson } from "./model/json";
import { share } from "./model/share";
import type { Mail, Update } from "./studio/protocol";
import { Studio } from "./studio/Studio";
import { disconnect, receive } from "./studio/transport";

interface Component {
  data: Uint8Array;
  parentElement: HTMLElement;
  setStateValue: (name: string, value: Mail) => void;
}

type Data = { studio: Update } | { graph: ViewerProps & { key: string } };

/** Streamlit remounts a component now and then. Its root lives here, so that zoom and selection are kept. */
const roots = new Map<string, { element: HTMLElement; root: Root; props?: ViewerProps }>();

await new Promise((onload) => {
  const href = import.meta.url.replace("canvas.js", "canvas.css");
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload }));
});

export function mount({ data, parentElement, setStateValue }: Component) {
  const given = parseJson<Data>(new TextDecoder().decode(data));
  const key = "graph" in given ? given.graph.key : "";
  let mounted = roots.get(key);
  if (!mounted) {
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
  } else {
    receive(given.studio, (mail) => setStateValue("mail", mail));
    if (!isAttached) mounted.root.render(<Studio />);
  }
}

export function unmount() {
  if (roots.get("")?.element.isConnected === false) disconnect();
}
