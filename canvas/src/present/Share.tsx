/** A run as one file to send, and the plan as a picture. */

import { Download, Image, Share2, Workflow } from "lucide-react";
import { useEffect, useState } from "react";
import { save } from "../code/CodePanel";
import { sizeOf } from "../files/model";
import type { OmissionView } from "../model/generated";
import { isOver } from "../model/run";
import { usePart, useStudio } from "../studio/store";
import { request } from "../studio/transport";
import { Button, Chip, Notice } from "../ui/controls";
import { download } from "../ui/download";
import { Dialog } from "../ui/overlays";
import "./present.css";

export function ShareButton() {
  const [isOpen, setOpen] = useState(false);
  const run = useStudio((state) => state.run?.setup.id);
  return (
    <>
      <Button icon={Share2} title="Share" onClick={() => setOpen(true)}>
        Share
      </Button>
      {isOpen && (
        <Dialog title="Share" width={620} onClose={() => setOpen(false)}>
          {run ? <Replay key={run} /> : <Notice>Run the plan to share a replay of it.</Notice>}
          <div className="pb-row">
            <span className="pb-hint pb-grow">The plan alone, as a picture. Nothing is left out of it.</span>
            <Button small icon={Image} onClick={() => save("svg")}>
              SVG
            </Button>
            <Button small icon={Workflow} onClick={() => save("mermaid")}>
              Mermaid
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

const toggled = (names: string[], name: string) =>
  names.includes(name) ? names.filter((each) => each !== name) : [...names, name];

function Replay() {
  const [omit, setOmit] = useState<string[]>([]);
  const [omit_files, setOmitFiles] = useState<string[]>([]);
  const [known, setKnown] = useState<{ omit: string[]; omission: OmissionView } | null>(null);
  const [error, setError] = useState<string | null>(null);
  const hasEnded = useStudio(({ run }) => run !== null && isOver(run.state.status));
  const isChanged = usePart("changes").any;
  // biome-ignore lint/correctness/useExhaustiveDependencies: more steps have run once the run has ended
  useEffect(() => {
    request("omission", { omit, omit_files }).then(
      (omission) => setKnown({ omit, omission }),
      (refusal: Error) => setError(refusal.message),
    );
  }, [omit, omit_files, hasEnded]);
  const write = () =>
    request("report", { omit, omit_files }).then(
      ({ name, html }) => download(name, html, "text/html"),
      (refusal: Error) => setError(refusal.message),
    );
  return (
    <>
      <p>
        One HTML file replays this run in any browser, with no network. It holds the inputs, the evidence and the
        prompts, and no keys.
      </p>
      {!hasEnded && <Notice tone="warn">The run has not ended. The file shows it as far as it has come.</Notice>}
      {isChanged && <Notice>The file shows the plan as it was when it ran.</Notice>}
      <div className="pb-field">
        <h3 className="pb-label">Leave out the values of</h3>
        <div className="pb-omissions">
          {known?.omission.rows.map(({ name, title, reason, given }) => (
            <label key={name} className="pb-row" data-omission={name}>
              <input
                type="checkbox"
                checked={omit.includes(name) || reason !== null}
                disabled={reason !== null && !omit.includes(name)}
                onChange={() => setOmit(toggled(omit, name))}
              />
              <b className="pb-clip">#{name}</b>
              <span className="pb-clip pb-grow">{title}</span>
              {reason && <Chip tone="accent">also hidden: it {reason}</Chip>}
              {given && <Chip tone="warn">stays, though a chosen step read it</Chip>}
            </label>
          ))}
        </div>
      </div>
      {Boolean(known?.omission.files.length) && (
        <div className="pb-field">
          <h3 className="pb-label">Attach these files</h3>
          <div className="pb-omissions">
            {known?.omission.files.map((file) => (
              <label key={file.id} className="pb-row">
                <input
                  type="checkbox"
                  checked={!omit_files.includes(file.id) && !file.reason}
                  disabled={file.reason !== null}
                  onChange={() => setOmitFiles(toggled(omit_files, file.id))}
                />
                <span className="pb-clip pb-grow">{file.name}</span>
                {file.reason ? <Chip tone="warn">{file.reason}</Chip> : <span className="pb-hint">{sizeOf(file)}</span>}
              </label>
            ))}
          </div>
          {omit_files.length > 0 && (
            <span className="pb-hint">
              What steps read of a file stays, unless you leave out its input or step above.
            </span>
          )}
        </div>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="pb-row">
        <p className="pb-hint pb-grow" role="status">
          {known?.omission.result && <b>The answer is hidden too. </b>}
          {omit.length > 0 && "The path that the run took, and its times, stay visible."}
        </p>
        <Button kind="primary" icon={Download} disabled={known?.omit !== omit} onClick={write}>
          Download the replay
        </Button>
      </div>
      <hr className="pb-parting" />
    </>
  );
}
