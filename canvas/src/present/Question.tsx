/** What a run is asked, which stays above it, whole. */

import type { ReactNode } from "react";
import { FileChip } from "../files/FileView";
import { onlyFiles } from "../files/model";
import { asMapping } from "../model/json";
import type { PlanView } from "../model/plan";
import { withoutMarks } from "../model/previews";
import type { Run } from "../model/run";
import { isSentence } from "./captions";

/** Past these lengths the type is smaller. */
const LENGTHS = { long: 140, longer: 420 };
/** Past this an input is a document, and only its start is shown. */
const MOST_SHOWN = 4000;

interface Props {
  title: string;
  view: PlanView;
  inputs: Record<string, string>;
  run: Run | null;
  children: ReactNode;
}

const isDocument = (text: string) => text.length > MOST_SHOWN || withoutMarks(text) !== text;
const shown = (text: string) => (text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : withoutMarks(text));

/** The task of the plan's last solver. Until that step runs, its card's arguments stand in, if they name only inputs. */
function taskOf({ view, inputs, run }: Props): string | undefined {
  const solver = view.cards.findLast(({ tool }) => tool === "solve");
  if (!solver || view.edges.some(({ source }) => solver.summary.includes(`#${source}`) && !(source in inputs))) return;
  const { task } = asMapping(run?.latest.get(solver.id)?.args);
  if (typeof task === "string") return task;
  return solver.summary.replace(/#\{?([\p{L}\p{N}_]+)\}?/gu, (written, name) =>
    Object.hasOwn(inputs, name) ? (inputs[name] as string) : written,
  );
}

/** It is a sentence among the inputs, or else the solver's task. Other inputs need the plan's name and their own. */
export function Question(props: Props) {
  const { title, view, inputs, children } = props;
  const given = Object.entries(inputs)
    .filter(([name]) => !view.supplied?.includes(name))
    .map(([name, text]) => ({ name, text, files: onlyFiles(text) }));
  const texts = given.filter(({ text, files }) => text && !files.length);
  const asked =
    texts.find(({ name }) => (view.chat ? name === view.chat : /^(task|question)$/.test(name))) ??
    texts.filter(({ text }) => isSentence(text) && !isDocument(text)).sort((a, b) => a.text.length - b.text.length)[0];
  const question = asked?.text ?? (taskOf(props) || title);
  const { length } = question;
  return (
    <div className="pb-question pb-grow">
      <div className="pb-row pb-wrap">
        {question !== title && <span className="pb-clip">{title}</span>}
        {children}
      </div>
      <h1 data-length={length > LENGTHS.longer ? "longer" : length > LENGTHS.long ? "long" : "short"}>
        {shown(question)}
      </h1>
      <dl className="pb-row pb-wrap">
        {given
          .filter((each) => each !== asked)
          .map(({ name, text, files }) => (
            <div key={name} className={files.length ? "pb-row pb-wrap" : "pb-clip"}>
              <dt>{name}</dt>{" "}
              <dd className={files.length ? "pb-row pb-wrap" : undefined}>
                {files.length
                  ? files.map((file) => <FileChip key={file.$file + file.name} file={file} />)
                  : shown(text)}
              </dd>
            </div>
          ))}
      </dl>
    </div>
  );
}
