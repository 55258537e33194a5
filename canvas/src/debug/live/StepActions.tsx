import { FlaskRound, Pencil, Pin, PinOff, RedoDot, RotateCw } from "lucide-react";
import { useEffect } from "react";
import { isNode } from "../../model/nodes";
import { nameOf } from "../../model/paths";
import { isActive, recordKey, type StepRecord } from "../../model/run";
import { canStart, command, isUnderWay } from "../../studio/running";
import { isEditable, useStudio } from "../../studio/store";
import { Button } from "../../ui/controls";
import { namedArguments } from "../Why";
import { canTry, fork, forkWith, runTo, togglePin, tryStep } from "./actions";
import { applyForm, closeForm, closeIfUntouched, keepForm, outputIn, type StepForm, useForm, valuesOf } from "./forms";
import { KeepAsPlan } from "./Keep";
import { useIsPinned } from "./Pins";
import { ValueForm } from "./ValueForm";

/** What can be done with a step as it stands. A paused one is changed in its run, and an ended one in a fork. */
export function StepActions({ path, record }: { path: string; record: StepRecord | undefined }) {
  const step = nameOf(path);
  const [run, lap] = [useStudio((state) => state.run?.setup.id ?? ""), record?.lap ?? 1];
  const form = useForm({ run, path, lap });
  useEffect(() => () => closeIfUntouched({ run, path, lap }), [run, path, lap]);
  const [startable, underWay, editable] = [useStudio(canStart), useStudio(isUnderWay), useStudio(isEditable)];
  const isPinned = useIsPinned(step, record?.lap);
  const status = record?.status ?? "pending";
  const isPaused = status === "paused";
  const canFork = startable && (status === "done" || status === "failed");
  const open = (of: StepForm["of"]) => keepForm({ run, path, lap, of, changes: new Map() });
  if (record && form && (form.of === "output" ? status !== "pending" : isPaused))
    return <Form form={form} record={record} />;
  return (
    <div className="pb-row pb-wrap pb-step-actions">
      {(isPaused || canFork) && (
        <Button small icon={Pencil} onClick={() => open("output")}>
          {record?.produced ? "Edit output" : "Give an output"}
        </Button>
      )}
      {isPaused && record && namedArguments(record.args).length > 0 && (
        <Button small icon={Pencil} onClick={() => open("arguments")}>
          {isNode(record) ? "Edit state" : "Edit arguments"}
        </Button>
      )}
      {isPaused && record?.hold !== "before" && (
        <Button
          small
          icon={RotateCw}
          title="Call its tool again"
          onClick={() => command({ do: "retry", step: recordKey(path, lap) })}
        >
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
      {canTry(step) && status !== "pending" && !isActive(status) && (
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

function Form({ form, record }: { form: StepForm; record: StepRecord }) {
  const isPaused = record.status === "paused";
  const [submit, hint] = wordsFor(form, record);
  return (
    <ValueForm
      values={valuesOf(form, record)}
      submit={submit}
      onSubmit={() => (isPaused ? applyForm(form, record) : forkWith(form.path, form.lap, outputIn(form, record)))}
      onClose={() => closeForm(form)}
      draft={[form.changes, (changes) => keepForm({ ...form, changes, refusal: undefined })]}
      isPaused={isPaused}
      refusal={form.refusal}
    >
      <p className="pb-hint">
        {form.of === "output" && isNode(record) && "This is the node's update. It can set any key of the state. "}
        {hint}
      </p>
    </ValueForm>
  );
}

const OWN_INPUT = "It is the input of this task alone.";
const SHARED_STATE = "Later nodes see the change.";

function wordsFor({ of }: StepForm, record: StepRecord): [submit: string, hint: string] {
  if (of === "output")
    return record.status === "paused"
      ? ["Use this output", "Its route is decided anew, and the run stays paused."]
      : ["Fork with this output", "Only what this affects runs again. This run stays as it is."];
  return isNode(record)
    ? ["Use this state", `The node runs on this when you go on. ${record.node?.is_sent ? OWN_INPUT : SHARED_STATE}`]
    : ["Use these arguments", "The tool is called with these when you go on. The plan stays as it is."];
}
