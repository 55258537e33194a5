/** The Runs page's result, Why and evidence table. Streamlit mounts them apart, so they share a store. */

import { useEffect } from "react";
import { create } from "zustand";
import type { Scene } from "../debug/parts";
import { Why } from "../debug/Why";
import { EvidenceTable } from "../evidence/EvidenceTable";
import { Result, Value } from "../evidence/Value";
import { FileCard } from "../files/FileView";
import { onlyFiles } from "../files/model";
import type { GraphClick, RunData, ValueView } from "../model/generated";
import { blankRun, fold } from "../model/run";

const useShown = create<{ scene?: Scene; step: string; lap: number | null }>(() => ({ step: "", lap: null }));
const onChoose = (step: string, lap: number | null) => useShown.setState({ step, lap });

export function RunEvidence({ view, plans, setup, events }: RunData) {
  const { scene, step, lap } = useShown();
  useEffect(() => {
    useShown.setState({ scene: { view, plans, run: fold(blankRun(setup), events), onChoose } });
  }, [view, plans, setup, events]);
  const given = Object.values(setup.inputs).flatMap(onlyFiles);
  return (
    <div className="pb">
      {given.length > 0 && (
        <section className="pb-given-files" aria-label="The files that the run was given">
          {given.map((file) => (
            <FileCard key={file.$file + file.name} file={file} />
          ))}
        </section>
      )}
      {scene?.run.setup.id === setup.id && <EvidenceTable {...scene} {...{ step, lap }} />}
    </div>
  );
}

/** A comparison of two runs has no scene. */
export function RunValue({ value, result_of: run }: Omit<ValueView, "key">) {
  const shown = useShown(({ scene }) => scene?.run);
  const isLoaded = shown?.setup.id === run && shown.state.status === "done";
  return (
    <div className={run ? "pb page-result" : "pb page-value"}>
      {isLoaded ? <Result run={shown} /> : <Value isOutput={run !== null} value={value} />}
    </div>
  );
}

export function RunInspector({ run, step: clicked }: GraphClick) {
  const { scene, step, lap } = useShown();
  // biome-ignore lint/correctness/useExhaustiveDependencies: another run may begin with a step of the same id
  useEffect(() => {
    onChoose(clicked, null);
    // The graph's frame reports no second click on a step, but it takes the focus.
    const onBlur = () => document.activeElement instanceof HTMLIFrameElement && onChoose(clicked, null);
    addEventListener("blur", onBlur);
    return () => removeEventListener("blur", onBlur);
  }, [run, clicked]);
  return <div className="pb">{scene?.run.setup.id === run && <Why {...{ scene, step, lap }} />}</div>;
}
