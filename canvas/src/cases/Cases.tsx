/** Cases in the Studio: the sample run, its label, and keeping a run as a case. */

import { FlaskConical, ListPlus } from "lucide-react";
import { useState } from "react";
import { marksIn } from "../model/run";
import { canStart } from "../studio/running";
import { type StudioState, toast, usePart, useStudio } from "../studio/store";
import { request, send } from "../studio/transport";
import { Button, Field, IconButton, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";

export const showsSample = ({ run }: StudioState) => run !== null && marksIn(run).includes("sample");

const hasEnded = ({ run }: StudioState) => run?.state.status === "done" || run?.state.status === "failed";

/** The sample evidence belongs to the inputs of its case, which replace those in the form. */
export const runSample = () => send("run_sample", { pace: useStudio.getState().pace });

function SettingsLink() {
  return (
    <a className="pb-button" data-small="true" href="settings">
      Open Settings
    </a>
  );
}

export function SetupActions() {
  return (
    <>
      <SampleRunButton />
      <SettingsLink />
    </>
  );
}

export function SampleRunButton({ small = true, label = "Watch with sample data" }) {
  const [sample, startable] = [usePart("sample"), useStudio(canStart)];
  if (!sample) return null;
  return (
    <Button
      small={small}
      kind="primary"
      icon={FlaskConical}
      disabled={!startable}
      title={`Runs the case "${sample}", whose model and web steps have sample data. It needs no key.`}
      onClick={runSample}
    >
      {label}
    </Button>
  );
}

export function SampleBanner() {
  const [isShown, lacksSetup] = [useStudio(showsSample), usePart("setup").length > 0];
  if (!isShown) return null;
  const actions = lacksSetup && <SetupActions />;
  return (
    <Notice actions={actions}>This run uses sample data. Steps marked "sample" called no model or service.</Notice>
  );
}

export function SaveAsCase() {
  const [isOpen, setOpen] = useState(false);
  const canSave = useStudio(hasEnded);
  return (
    <>
      <IconButton icon={ListPlus} label="Save as a case" disabled={!canSave} onClick={() => setOpen(true)} />
      {isOpen && <SaveDialog onClose={() => setOpen(false)} />}
    </>
  );
}

const WHAT_IS_KEPT =
  "The case takes this run's inputs and answers, pins each step that you edited, and expects the same route.";

function SaveDialog({ onClose }: { onClose: () => void }) {
  const [fields, setFields] = useState({ name: "", pin: true });
  const [error, setError] = useState<string | null>(null);
  const saved = ({ plan, name }: { plan: string; name: string }) => {
    onClose();
    const act = () => location.assign(`cases?${new URLSearchParams({ plan, tab: "Cases" })}`);
    toast(`Saved the case "${name}".`, "plain", { label: "Open cases", act });
  };
  return (
    <Dialog title="Keep this run as a test" onClose={onClose}>
      <form
        className="pb-stack"
        onSubmit={(event) => {
          event.preventDefault();
          request("save_case", fields).then(saved, (refusal: Error) => setError(refusal.message));
        }}
      >
        <Field label="Name" hint={WHAT_IS_KEPT}>
          <input
            className="pb-input"
            placeholder="Leave it empty to name it after its inputs"
            value={fields.name}
            onChange={(event) => setFields({ ...fields, name: event.target.value })}
          />
        </Field>
        <label className="pb-row">
          <input
            type="checkbox"
            checked={fields.pin}
            onChange={(event) => setFields({ ...fields, pin: event.target.checked })}
          />
          Pin model, document and network outputs, to need no key
        </label>
        {error && <Notice tone="bad">{error}</Notice>}
        <div className="pb-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" type="submit">
            Save the case
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
