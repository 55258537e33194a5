/** The Studio with its tools put away. */

import { Expand, Pencil, Play, Presentation, Square, StepForward, X } from "lucide-react";
import { useEffect, useState } from "react";
import { runSample, SampleRunButton } from "../cases/Cases";
import { ChatPanel, isChat } from "../chat/ChatPanel";
import { WaitForm } from "../debug/live/Waits";
import { isPressed, isTyping } from "../studio/keys";
import { useOverlay } from "../studio/overlay";
import { InputsPanel } from "../studio/RunPanels";
import { canStart, command, startRun } from "../studio/running";
import { type StudioState, usePart, useStudio } from "../studio/store";
import { Button, IconButton, Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { Stage } from "./Stage";
import "./present.css";

/** Not a `body:has()` rule, which would have every card styled again at each change. */
const NO_NAVIGATION = "header[data-testid=stHeader]{display:none}";

export const present = () => useStudio.setState({ isPresenting: true, replay: null });

export function stopPresenting() {
  useStudio.setState({ isPresenting: false });
  if (document.fullscreenElement) document.exitFullscreen();
}

/** With no key a run would fail in front of the audience, so the sample takes its place. */
const playsSample = ({ parts }: StudioState) => Boolean(parts.setup?.length && parts.sample);

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

export function PresentButton() {
  return (
    <Button icon={Presentation} title="Show the run to an audience (Shift+P)" onClick={present}>
      Present
    </Button>
  );
}

export function Present() {
  const [view, file, missing, waits] = [usePart("graph"), usePart("file"), usePart("setup"), usePart("waits")];
  const { run: latest, inputs = {}, streams, isOutdated } = useOverlay();
  const [refusal, offline] = [useStudio((state) => state.refusal), useStudio((state) => state.offline)];
  const [toast, isSample] = [useStudio((state) => state.toast), useStudio(playsSample)];
  // An audience cannot be told which values belong to an older plan or question.
  const run = (!isOutdated && latest) || null;
  const hasChat = useStudio(isChat);
  useKeys();
  return (
    <div className="pb-present">
      <style>{NO_NAVIGATION}</style>
      <Stage
        title={view.name || file.name || run?.setup.name || "A plan"}
        {...{ view, run, streams }}
        {...usePart("inner")}
        inputs={run?.setup.inputs ?? inputs}
        sources={usePart("sources")}
        seenFrom="room"
        actions={<Actions />}
        panel={hasChat && <ChatPanel />}
      >
        {offline && <Notice tone="bad">The connection to Planboard is lost.</Notice>}
        {refusal && !hasChat && <Notice tone="bad">{refusal}</Notice>}
        {toast?.tone === "bad" && <Notice tone="bad">{toast.message}</Notice>}
        {!run && missing.length > 0 && !isSample && <Notice tone="warn">{missing.join("\n")}</Notice>}
        {!run && !hasChat && (
          <Notice>
            {latest && "The plan or its inputs have changed since the last run. "}Press{" "}
            {isSample ? "Watch with sample data" : "Run"} to begin.
          </Notice>
        )}
        {run && !hasChat && waits.listed.length > 0 && (
          <div className="pb-inspecting pb-stack pb-pad">
            {waits.listed.map((wait) => (
              <WaitForm key={wait.run + wait.id} wait={wait} />
            ))}
          </div>
        )}
      </Stage>
    </div>
  );
}

function Actions() {
  const [isAsking, setAsking] = useState(false);
  const [status, startable] = [useStudio((state) => state.run?.state.status), useStudio(canStart)];
  const [{ inputs }, isSample] = [usePart("graph"), useStudio(playsSample)];
  const hasChat = useStudio(isChat);
  const runId = useStudio((state) => state.run?.setup.id);
  const refusal = useStudio((state) => state.refusal);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a run has begun, or has been refused
  useEffect(() => setAsking(false), [runId, refusal]);
  return (
    <>
      {inputs.length > 0 && <IconButton icon={Pencil} label="Change the inputs" onClick={() => setAsking(true)} />}
      {status === "paused" && (
        <Button icon={StepForward} onClick={() => command({ do: "continue" })}>
          Continue
        </Button>
      )}
      {hasChat && !isSample ? null : status === "running" ? (
        <Button icon={Square} onClick={() => command({ do: "stop" })}>
          Stop
        </Button>
      ) : isSample ? (
        <SampleRunButton small={false} />
      ) : (
        <Button icon={Play} kind={status ? "plain" : "primary"} disabled={!startable} onClick={() => startRun()}>
          Run
        </Button>
      )}
      {document.fullscreenEnabled && <IconButton icon={Expand} label="Full screen" onClick={toggleFullScreen} />}
      <IconButton icon={X} label="Stop presenting" onClick={stopPresenting} />
      {isAsking && (
        <Dialog title="Run with other inputs" width={560} onClose={() => setAsking(false)}>
          <InputsPanel />
          <div className="pb-actions">
            <Button icon={Play} kind="primary" disabled={!startable} onClick={() => startRun()}>
              Run
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function useKeys() {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (isTyping(event) && isChat(useStudio.getState())) return; // its boxes have their own Enter
      if (isPressed("Mod+Enter", event)) playsSample(useStudio.getState()) ? runSample() : startRun();
      else if (isTyping(event) || document.querySelector("dialog[open]")) return;
      else if (isPressed("Escape", event) && !document.querySelector("[data-inspecting=true]")) stopPresenting();
      else if (isPressed("F", event)) toggleFullScreen();
    };
    document.addEventListener("keydown", onKeyDown, true);
    return () => document.removeEventListener("keydown", onKeyDown, true);
  }, []);
}
