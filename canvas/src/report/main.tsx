/** The entry of the offline report's bundle. `export/report/document.py` puts it and the run into one page. */

import "../ui/base.css";
import { Printer } from "lucide-react";
import { createRoot } from "react-dom/client";
import { Markdown } from "../evidence/Markdown";
import { embedFiles } from "../files/model";
import { inWords } from "../model/format";
import { expectNoPreviews } from "../model/previews";
import { blankRun, fold, isOver } from "../model/run";
import { Stage } from "../present/Stage";
import { IconButton, Notice } from "../ui/controls";
import { unpack } from "./unpack";
import "./report.css";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const { view, plans, setup, events, sources, hidden, files } = unpack(
  element("run").textContent,
  element("lines").textContent,
);
embedFiles((id) => files[id]);
expectNoPreviews();
const run = fold(blankRun(setup), events);
const { started, status } = run.state;

const actions = (
  <>
    {started && <time>{new Date(started * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</time>}
    <IconButton icon={Printer} label="Print" onClick={() => print()} />
  </>
);

// The plain page holds the answer's source, or its start, for where no script runs.
const printed = document.querySelector("pre.answer");
const { result } = run.state;
if (printed && typeof result === "string") createRoot(printed).render(<Markdown text={result} />);
else if (printed?.textContent.endsWith("in the replay)")) printed.textContent = inWords(result);

createRoot(element("replay")).render(
  <Stage seenFrom="desk" title={setup.name} inputs={setup.inputs} {...{ view, plans, run, sources, actions }}>
    {!isOver(status) && <Notice tone="warn">The run had not ended when this file was written.</Notice>}
    {hidden.length > 0 && (
      <Notice>The sender has left out the values of {hidden.map((name) => `#${name}`).join(", ")}.</Notice>
    )}
  </Stage>,
);
