/** The message that is being written, and sending it. */

import { create } from "zustand";
import { type FileValue, onlyFiles } from "../files/model";
import { upload, uploadsDone } from "../files/upload";
import { asText } from "../model/format";
import type { PlanInput, PlanView } from "../model/plan";
import { marksOf } from "../model/previews";
import { isOver } from "../model/run";
import { flushField } from "../studio/focus";
import { typedInputs } from "../studio/overlay";
import { part, type StudioState, useStudio } from "../studio/store";
import { request, send } from "../studio/transport";
import { recall, remember } from "../studio/typing";

interface Writing {
  draft: string;
  /** By input, the files that it will have from the next message on, where the person has changed them. */
  attached: Record<string, FileValue[]>;
  /** The names of the files on their way. */
  uploading: string[];
  /** A message that the server has yet to take. */
  sending: string | null;
  /** The turn whose message is being edited. */
  editing: string | null;
}

export const useWriting = create<Writing>(() => ({
  draft: "",
  attached: {},
  uploading: [],
  sending: null,
  editing: null,
}));

/** The tab keeps each plan's draft, through a reload too. */
const draftKey = ({ parts }: StudioState) => `planboard.message.${parts.file?.name}`;

useStudio.subscribe((state, before) => {
  if (state.opened === before.opened) return;
  useWriting.setState({ ...useWriting.getInitialState(), draft: recall(draftKey(state)) ?? "" });
});

useWriting.subscribe(({ draft }, before) => {
  if (draft !== before.draft) remember(draftKey(useStudio.getState()), draft);
});

export const fileInputs = (view: PlanView) => view.inputs.filter(({ type }) => type === "file" || type === "files");

/** Whether the last message has yet to get its reply. */
export function isBusy({ parts }: StudioState) {
  const last = parts.chat?.turns.at(-1);
  return last !== undefined && !isOver(last.status);
}

/** What the person has changed in the form. The server carries the other inputs over from the turn before. */
function retyped({ parts, inputs, run, ranWith }: StudioState): Record<string, string> {
  const view = parts.graph as PlanView;
  const changed = Object.entries(run ? typedInputs(view, inputs) : inputs).filter(
    ([name, text]) => (!run || text !== ranWith[name]) && name !== view.chat && !view.supplied?.includes(name),
  );
  return Object.fromEntries(changed);
}

/** The files that an input will have with the next message. */
export function filesOf(name: string, state: StudioState, attached: Writing["attached"]): FileValue[] {
  const typed = retyped(state)[name];
  return (
    attached[name] ?? (typed === undefined ? (state.parts.chat?.turns.at(-1)?.files[name] ?? []) : onlyFiles(typed))
  );
}

const current = (name: string) => filesOf(name, useStudio.getState(), useWriting.getState().attached);
const refuse = (error: Error) => useStudio.setState({ refusal: error.message });

export const setFiles = (name: string, files: FileValue[]) =>
  useWriting.setState(({ attached }) => ({ attached: { ...attached, [name]: files } }));

/** With no `input`, each file goes to the first that has room for it. */
export function attach(files: File[], input?: PlanInput) {
  const inputs = input ? [input] : fileInputs(part("graph"));
  const [first] = inputs;
  if (!first) return refuse(new Error('This plan takes no files. Give it an input of the type "files".'));
  if (files.length > inputs.length && inputs.every(({ type }) => type === "file")) {
    return refuse(new Error(`${first.label || first.name} takes one file, and these are ${files.length}.`));
  }
  useStudio.setState({ refusal: null });
  useWriting.setState(({ uploading }) => ({ uploading: [...uploading, ...files.map((file) => file.name)] }));
  const take = (file: FileValue) => {
    const { name, type } = inputs.find((each) => each.type === "files" || !current(each.name).length) ?? first;
    setFiles(name, type === "files" ? [...current(name).filter((each) => each.$file !== file.$file), file] : [file]);
  };
  Promise.allSettled(files.map(upload)).then((results) => {
    for (const each of results) each.status === "fulfilled" ? take(each.value) : refuse(each.reason);
    useWriting.setState(({ uploading }) => ({ uploading: uploading.slice(files.length) }));
  });
}

function attachedTexts(view: PlanView): Record<string, string> {
  const { attached } = useWriting.getState();
  const texts = fileInputs(view).flatMap(({ name, type }) => {
    const files = attached[name];
    return files ? [[name, type === "files" ? asText(files) : asText(files[0] ?? "")]] : [];
  });
  return Object.fromEntries(texts);
}

const changedInputs = () => ({ ...retyped(useStudio.getState()), ...attachedTexts(part("graph")) });

async function post(message: string, options: { instead?: string; debug?: boolean }, more: () => object = () => ({})) {
  flushField();
  useStudio.setState({ starting: true, refusal: null });
  try {
    await uploadsDone();
    const inputs = { ...more(), [part("graph").chat ?? ""]: message };
    await request("say", { inputs, pace: useStudio.getState().pace, ...options });
    return true;
  } catch (error) {
    refuse(error as Error);
    return false;
  } finally {
    useStudio.setState({ starting: false });
  }
}

/** Sends the draft. If it is refused, it comes back. */
export async function sendDraft(debug = false) {
  const [{ draft }, state] = [useWriting.getState(), useStudio.getState()];
  if (!draft.trim() || state.starting || isBusy(state)) return;
  useWriting.setState({ draft: "", sending: draft.trim() });
  const isSent = await post(draft.trim(), { debug }, changedInputs);
  useWriting.setState((now) => ({
    sending: null,
    ...(isSent ? { attached: {} } : { draft: now.draft ? `${draft}\n${now.draft}` : draft }),
  }));
}

/** Starts a branch in which that turn has this message. The last turn takes the files and inputs as they now stand. */
export async function sendInstead(instead: string, message: string) {
  const isLast = part("chat")?.turns.at(-1)?.run === instead;
  const sent = marksOf(message).length ? message : message.trim(); // a preview must go back as it came
  if (sent && (await post(sent, { instead }, isLast ? changedInputs : undefined))) {
    useWriting.setState({ editing: null, ...(isLast && { attached: {} }) });
  }
}

/** With no name, a new conversation. */
export async function openChat(name?: string) {
  await send("open_chat", { name });
  useWriting.setState({ attached: {}, editing: null });
  useStudio.setState({ refusal: null, ...(useStudio.getState().run ? {} : { inputs: {} }) });
}
