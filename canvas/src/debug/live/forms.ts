/** The forms that are open on steps. They are kept here, so that what is typed outlasts a change of selection. */

import { create } from "zustand";
import { recordAt } from "../../model/children";
import { isNode } from "../../model/nodes";
import type { Json } from "../../model/plan";
import { type Run, recordKey, type StepRecord } from "../../model/run";
import { request } from "../../studio/transport";
import { namedArguments } from "../Why";
import { type Draft, type Typed, typedOf } from "./state";

export const OUTPUT = "New output";

export interface StepForm {
  run: string;
  path: string;
  lap: number;
  of: "output" | "arguments";
  changes: Draft;
  /** Why going on with the run could not use it. */
  refusal?: string;
}

type Place = Pick<StepForm, "run" | "path" | "lap">;

const useForms = create<Record<string, StepForm | undefined>>(() => ({}));
const keyOf = ({ run, path, lap }: Place) => `${run} ${path} ${lap}`;

export const useForm = (place: Place) => useForms((forms) => forms[keyOf(place)]);
export const keepForm = (form: StepForm) => useForms.setState({ [keyOf(form)]: form });
export const closeForm = (place: Place) => useForms.setState({ [keyOf(place)]: undefined });

export function closeIfUntouched(place: Place) {
  if (useForms.getState()[keyOf(place)]?.changes.size === 0) closeForm(place);
}

export const valuesOf = ({ of }: StepForm, record: StepRecord): [string, Json][] =>
  of === "arguments"
    ? namedArguments(record.args)
    : [[OUTPUT, record.produced ? record.output : isNode(record) ? {} : ""]];

export const outputIn = (form: StepForm, record: StepRecord): Typed =>
  form.changes.get(OUTPUT) ?? typedOf(valuesOf(form, record)[0]?.[1] ?? "");

/** Changes the paused step in its run. */
export async function applyForm(form: StepForm, record: StepRecord) {
  const [{ of, changes }, step] = [form, recordKey(form.path, form.lap)];
  if (of === "output") await request("set_output", { step, output: outputIn(form, record) });
  else if (changes.size) await request("set_args", { step, changes: Object.fromEntries(changes) });
}

/** Those of the run's paused steps in which something has been changed. */
export function pausedForms(run: Run | null): [StepForm, StepRecord][] {
  return Object.values(useForms.getState()).flatMap((form) => {
    const record = run && form?.run === run.setup.id && recordAt(run, form.path, form.lap);
    if (!form || !record || record.status !== "paused") return [];
    const isChanged = valuesOf(form, record).some(([name, value]) => {
      const [typed, given] = [form.changes.get(name), typedOf(value)];
      return typed && (typed.text !== given.text || typed.is_json !== given.is_json);
    });
    return isChanged ? [[form, record]] : [];
  });
}
