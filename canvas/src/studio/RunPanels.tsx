/** The three panels of a run, in the order in which it goes: inputs, evidence, result. */

import { Maximize2, Table2, Undo2 } from "lucide-react";
import { useState } from "react";
import { Caveats, Provenance, showWhy, WithScrubber } from "../debug/live/panels";
import { EvidenceTable } from "../evidence/EvidenceTable";
import { figuresOf, Outcome } from "../evidence/Outcome";
import { InputControl } from "../inputs/InputControl";
import { Sources } from "../sources/Sources";
import { Chip, Empty, IconButton, Notice } from "../ui/controls";
import { Status } from "../ui/icons";
import { Dialog } from "../ui/overlays";
import { useOverlay } from "./overlay";
import { Splitter } from "./panels";
import { isUnderWay, startRun } from "./running";
import { toast, usePart, useStudio } from "./store";
import { usePlans, useSelectedPath } from "./unfolded";

/** A key that is pressed in passing must not leave a run behind. */
function submit() {
  if (!isUnderWay(useStudio.getState())) startRun();
  else toast("This run has not ended, and keeps its inputs. Press Run to start another with these.");
}

/** With no text, the input goes back to its default. */
function type(name: string, text: string | undefined) {
  const { [name]: _, ...others } = useStudio.getState().inputs;
  useStudio.setState({ inputs: text === undefined ? others : { ...others, [name]: text }, refusal: null });
}

export function InputsPanel() {
  const [view, hasChat] = [usePart("graph"), usePart("chat") !== null];
  const inputs = view.inputs.filter(({ name }) => !view.supplied?.includes(name) && !(hasChat && name === view.chat));
  const typed = useStudio((state) => state.inputs);
  const texts = new Map(Object.entries(typed));
  const isChanged = inputs.some(({ name, text }) => (texts.get(name) ?? text) !== text);
  return (
    <section className="pb-panel" aria-label="Inputs">
      <header>
        <h2 className="pb-grow">Inputs</h2>
        {isChanged && (
          <IconButton small icon={Undo2} label="Use the defaults" onClick={() => useStudio.setState({ inputs: {} })} />
        )}
      </header>
      <div className="pb-panel-body pb-stack pb-pad">
        {inputs.map((input) => (
          <InputControl
            key={input.name}
            input={input}
            typed={texts.get(input.name)}
            onChange={(text) => type(input.name, text)}
            onSubmit={submit}
          />
        ))}
        {!inputs.length && <p className="pb-hint">This plan takes no inputs{hasChat && " but its messages"}.</p>}
      </div>
    </section>
  );
}

export function EvidencePanel() {
  const plans = usePlans();
  const { run, streams, stale } = useOverlay();
  const [step, lap] = [useSelectedPath(), useStudio((state) => state.selection.lap)];
  if (!run) {
    return (
      <Empty icon={Table2} title="No evidence yet">
        Run the plan to see what each step takes and gives.
      </Empty>
    );
  }
  return (
    <WithScrubber>
      <EvidenceTable key={run.setup.id} {...{ ...plans, run, streams, stale, step, lap }} onChoose={showWhy} />
    </WithScrubber>
  );
}

export function ResultPanel() {
  const { run, isOutdated } = useOverlay();
  const refusal = useStudio((state) => state.refusal);
  const sources = usePart("sources");
  const [isEnlarged, setEnlarged] = useState(false);
  const shown = refusal ? null : run;
  return (
    <section
      className="pb-panel pb-outcome"
      aria-label="Result"
      data-run-id={shown?.setup.id}
      data-run-status={shown?.state.status}
      data-outdated={isOutdated}
      data-held={shown?.state.pausing || shown?.state.status === "waiting"}
      data-empty={!run && !refusal}
    >
      <Splitter panel="result" />
      <header>
        <h2>Result</h2>
        {!run && !refusal && <span className="pb-hint">none yet</span>}
        {shown && <Status status={shown.state.status} />}
        <span className="pb-grow" />
        {shown && isOutdated && (
          <Chip tone="warn" title="The plan, its inputs or its pins have changed since this run began.">
            out of date
          </Chip>
        )}
        {shown?.state.status === "done" && (
          <IconButton small icon={Maximize2} label="Enlarge the result" onClick={() => setEnlarged(true)} />
        )}
      </header>
      <div className="pb-panel-body pb-pad">
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        {shown && <Outcome run={shown} />}
        {shown?.state.status === "done" && <Caveats run={shown} />}
        {shown?.state.status === "done" && <Sources sources={sources} />}
      </div>
      {shown && <Provenance />}
      {shown && figuresOf(shown) && <footer className="pb-hint">{figuresOf(shown)}</footer>}
      {shown && isEnlarged && (
        <Dialog title="Result" width={820} onClose={() => setEnlarged(false)}>
          <Outcome run={shown} />
          <Sources sources={sources} />
        </Dialog>
      )}
    </section>
  );
}
