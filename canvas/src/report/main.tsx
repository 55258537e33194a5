/** The entry of the offline report's bundle. `export/report/document.py` puts it and the run into one page. */

import "../ui/base.css";
import { Printer } from "lucide-react";
import { createRoot } from "react-dom/client";
import { parseJson } from "../model/json";
import type { PlanView } from "../model/plan";
import { blankRun, fold, isOver, type RunEvent, type RunSetup } from "../model/run";
import type { Source } from "../present/Findings";
import { Stage } from "../present/Stage";
import { IconButton, Notice } from "../ui/controls";
import "./report.css";

interface Data {
  view: PlanView;
  setup: RunSetup;
  events: RunEvent[];
  sources: Source[];
  /** The steps and inputs whose values are left out. */
  hidden: string[];
}

const element = (id: string) => document.getElementById(id) as HTMLElement;
const { view, setup, events, sources, hidden } = parseJson<Data>(element("run").textContent);
const run = fold(blankRun(setup), events);
const { started, status } = run.state;

const actions = (
  <>
    {started && <time>{new Date(started * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</time>}
    <IconButton icon={Printer} label="Print" onClick={() => print()} />
  </>
);

createRoot(element("replay")).render(
  <Stage seenFrom="desk" title={setup.name} inputs={setup.inputs} {...{ view, run, sources, actions }}>
    {!isOver(status) && <Notice tone="warn">The run had not ended when this file was written.</Notice>}
    {hidden.length > 0 && (
      <Notice>The sender has left out the values of {hidden.map((name) => `#${name}`).join(", ")}.</Notice>
    )}
  </Stage>,
);
