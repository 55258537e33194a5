import { FlaskRound, Pencil, Pin, PinOff, RedoDot, RotateCw } from "lucide-react";
import { useState } from "react";
import { isNode } from "../../model/nodes";
import { nameOf } from "../../model/paths";
import type { StepRecord } from "../../model/run";
import { canStart, command, isUnderWay } from "../../studio/running";
import { isEditable, useStudio } from "../../studio/store";
import { request } from "../../studio/transport";
import { Button } from "../../ui/controls";
import { namedArguments } from "../Why";
import { canTry, fork, forkWith, runTo, togglePin, tryStep } from "./actions";
import { KeepAsPlan } from "./Keep";
import { useIsPinned } from "./Pins";
import type { Typed } from "./state";
import { OneValueForm, ValueForm } from "./ValueForm";

/** What can be done with a step as it stands. A paused one is changed in its run, and an ended one in a fork. */
export function StepActions({ path, record }: { path: string; record: StepRecord | undefined }) {
  const step = nameOf(path);
  const [editing, setEditing] = useState<"output" | "arguments" | null>(null);
  const [startable, underWay, editable] = [useStudio(canStart), useStudio(isUnderWay), useStudio(isEditable)];
  const isPinned = useIsPinned(step, record?.lap);
  const status = record?.status ?? "pending";
  const isPaused = status === "paused";
  const canFork = startable && (status === "done" || status === "failed");
  const close = () => setEditing(null);
  if (record && editing === "output" && record.status !== "pending")
    return <OutputForm path={path} record={record} onClose={close} />;
  if (record && editing === "arguments" && isPaused) {
    return (
      <ValueForm
        values={namedArguments(record.args)}
        submit={isNode(record) ? "Use this state" : "Use these arguments"}
        onSubmit={async (changes) => Object.keys(changes).length && request("set_args", { step: path, changes })}
        onClose={close}
        isPaused
      >
        <p className="pb-hint">
          {isNode(record)
            ? "The node runs on this state when you go on, and later nodes see the change."
            : "The tool is called with these when you go on. The plan stays as it is."}
        </p>
      </ValueForm>
    );
  }
  return (
    <div className="pb-row pb-wrap pb-step-actions">
      {(isPaused || canFork) && (
        <Button small icon={Pencil} onClick={() => setEditing("output")}>
          {record?.produced ? "Edit output" : "Give an output"}
        </Button>
      )}
      {isPaused && record && namedArguments(record.args).length > 0 && (
        <Button small icon={Pencil} onClick={() => setEditing("arguments")}>
          {isNode(record) ? "Edit state" : "Edit arguments"}
        </Button>
      )}
      {isPaused && record?.hold !== "before" && (
        <Button small icon={RotateCw} title="Call its tool again" onClick={() => command({ do: "retry", step: path })}>
          Retry
        </Button>
      )}
      {canFork && (
        <Button
          small
          icon={RotateCw}
          title="A fork in which this step, and what it affects, runs again"
          onClick={() => fork({ step: path, lap: record?.lap })}
        >
          Run again from here
        </Button>
      )}
      <KeepAsPlan path={path} record={record} />
      {status === "pending" && underWay && (
        <Button small icon={RedoDot} onClick={() => runTo(step)}>
          Run to here
        </Button>
      )}
      {canTry(step) && !["pending", "running", "waiting", "paused"].includes(status) && (
        <Button
          small
          icon={FlaskRound}
          title="Call this step as the plan now has it, with this run's evidence. Nothing is stored."
          onClick={() => tryStep(step)}
        >
          Try alone
        </Button>
      )}
      {editable && (isPinned || record?.produced) && (
        <Button small icon={isPinned ? PinOff : Pin} onClick={() => togglePin(step)}>
          {isPinned ? "Unpin" : "Pin"}
        </Button>
      )}
    </div>
  );
}

function OutputForm({ path, record, onClose }: { path: string; record: StepRecord; onClose: () => void }) {
  const isPaused = record.status === "paused";
  const use = (output: Typed) =>
    isPaused ? request("set_output", { step: path, output }) : forkWith(path, record.lap, output);
  return (
    <OneValueForm
      label="New output"
      value={record.produced ? record.output : isNode(record) ? {} : ""}
      submit={isPaused ? "Use this output" : "Fork with this output"}
      onSubmit={use}
      onClose={onClose}
      isPaused={isPaused}
    >
      <p className="pb-hint">
        {isNode(record) && "This is the node's update. It can set any key of the state. "}
        {isPaused
          ? "Its route is decided anew, and the run stays paused."
          : "Only what this affects runs again. This run stays as it is."}
      </p>
    </OneValueForm>
  );
}
