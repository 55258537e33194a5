import { indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type RefObject, useEffect, useMemo, useRef, useState } from "react";
import { create } from "zustand";
import type { Problem } from "../model/generated";
import { asSeen, seenAsText, seenPlan } from "../studio/seen";
import { part, selectedStep, showDockTab, usePart, useStudio } from "../studio/store";
import { request, send } from "../studio/transport";
import { Button, Notice } from "../ui/controls";
import { CodeEditor } from "./CodeEditor";
import { lineOf, underlined } from "./lines";
import { offersInText } from "./offering";
import { watchPastes, withPasted } from "./pasting";
import { marks } from "./references";
import { keepRefused, type Refused, readRefused } from "./refused";
import { type Draft, useDraft } from "./useDraft";
import "./text.css";

const FORMS = { yaml: "YAML", rewoo: "ReWOO" };

const COLOURS = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: "light-dark(#0d6aa8, #74b9ee)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--good)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.punctuation, tags.separator, tags.bracket], color: "var(--faint)" },
]);
const PLAIN = [
  lineNumbers(),
  lintGutter(),
  watchPastes,
  highlightActiveLine(),
  search({ top: true }),
  EditorView.lineWrapping,
  keymap.of([...searchKeymap, indentWithTab]),
];
const YAML = [PLAIN, offersInText, yaml(), syntaxHighlighting(COLOURS)];

/** Until a `form` is chosen, it is the one that has text to mend. */
const useText = create<{ form: "yaml" | "rewoo" | null; line: number | null }>(() => ({ form: null, line: null }));

export function showLine(line: number) {
  useText.setState({ form: "yaml", line });
  showDockTab("text");
}

export function TextPanel() {
  const { text } = usePart("text");
  const { name } = usePart("file");
  const hadRefused = useMemo(() => readRefused(name) !== null, [name]);
  const chosen = useText((state) => state.form) ?? (hadRefused ? "rewoo" : "yaml");
  const [rewoo, setRewoo] = useState<string | null>(null);
  const readRewoo = () => send("rewoo").then((written) => setRewoo(written ?? null));
  // biome-ignore lint/correctness/useExhaustiveDependencies: the server writes it from the text
  useEffect(() => void readRewoo(), [text]);
  const form = rewoo === null ? "yaml" : chosen;
  return (
    <div className="pb-plan-text">
      {form === "yaml" ? <YamlText key={name} /> : <RewooText key={name} saved={rewoo ?? ""} reread={readRewoo} />}
      <div className="pb-text-forms">
        {(["yaml", "rewoo"] as const).map((each) => (
          <Button
            key={each}
            small
            kind="quiet"
            aria-pressed={each === form}
            disabled={each === "rewoo" && rewoo === null}
            title={each === "rewoo" && rewoo === null ? "This plan has parts that ReWOO text cannot hold." : undefined}
            onClick={() => useText.setState({ form: each })}
          >
            {FORMS[each]}
          </Button>
        ))}
      </div>
    </div>
  );
}

function YamlText() {
  const { text, names } = usePart("text");
  const view = useRef<EditorView>(null);
  const save = (typed: string): Promise<unknown> =>
    withPasted((pasted) => request("set_text", { text: typed, over: draft.over, pasted }));
  const draft = useDraft(text, save, { live: true, keptAs: `text ${useStudio.getState().opened}` });
  const extensions = useMemo(() => [YAML, marks(names)], [names]);
  useDiagnostics(view, draft, usePart("problems"));
  useFollowing(view);
  return (
    <>
      <CodeEditor draft={draft} label="Plan as YAML" extensions={extensions} viewRef={view} />
      {draft.error && (
        <Notice
          tone="bad"
          actions={
            <Button small onClick={draft.discard}>
              Discard
            </Button>
          }
        >
          {draft.error}
        </Notice>
      )}
    </>
  );
}

const REWOO = [PLAIN, marks([])];
const isHeld = () => readRefused(part("file").name) !== null;
const NO_PROBLEMS: Problem[] = [];

function RewooText({ saved, reread }: { saved: string; reread: () => Promise<void> }) {
  const view = useRef<EditorView>(null);
  const [plan] = useState(part("file").name);
  const [refused, setRefused] = useState(() => readRefused(plan));
  function keep(text: Refused | null) {
    keepRefused(plan, text);
    setRefused(text);
  }
  async function save(text: string) {
    const over = refused?.over ?? part("text").text;
    const seen = over === part("text").text ? seenPlan() : seenAsText(over);
    const problems = await withPasted(
      (pasted) => asSeen(seen, () => request("set_rewoo", { text, pasted })),
      (found) => !found.length,
    );
    keep(problems.length ? { text, problems, over } : null);
    if (problems.length === 0) await reread();
  }
  const draft = useDraft(refused?.text ?? saved, save, { live: true, respelled: true });
  const [first] = refused?.problems ?? [];
  useDiagnostics(view, draft, refused?.problems ?? NO_PROBLEMS);
  function discard() {
    keep(null);
    draft.discard();
  }
  return (
    <>
      <CodeEditor draft={draft} label="Plan as ReWOO text" extensions={REWOO} isHeld={isHeld} viewRef={view} />
      {(first || draft.error) && (
        <Notice
          tone="bad"
          actions={
            <Button small onClick={discard}>
              Discard
            </Button>
          }
        >
          {draft.error ?? `The plan is unchanged until line ${first?.line ?? 1} is mended. ${first?.message}`}
        </Notice>
      )}
    </>
  );
}

/** Lines are those of the saved text, so marks are set anew only when nothing newer has been typed. */
function useDiagnostics(ref: RefObject<EditorView | null>, draft: Draft, problems: Problem[]) {
  const { isSaved } = draft;
  useEffect(() => {
    const view = ref.current;
    if (!view || !isSaved) return;
    const diagnostics = problems.map(({ line, severity, message, fix, step }) => {
      const actions = fix ? [{ name: fix.label, apply: () => send("fix", { step, edit: fix.edit }) }] : [];
      return { ...underlined(view, line ?? 1), severity, message, actions };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [ref, problems, isSaved]);
}

/** Scrolls to the step that is selected on the canvas, and to a line that was asked for. */
function useFollowing(ref: RefObject<EditorView | null>) {
  const step = useStudio(selectedStep);
  const line = useText((state) => state.line);
  useEffect(() => {
    const view = ref.current;
    if (!view || !step || view.hasFocus) return;
    const ids = view.state.doc.toString().matchAll(/\bid["']?:\s*["']?([\p{L}\p{N}_]+)/gu);
    const found = [...ids].find((match) => match[1] === step);
    if (found) moveTo(view, found.index);
  }, [ref, step]);
  useEffect(() => {
    const view = ref.current;
    if (!view || line === null) return;
    moveTo(view, lineOf(view, line).to);
    view.focus();
    useText.setState({ line: null });
  }, [ref, line]);
}

function moveTo(view: EditorView, anchor: number) {
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 40 }) });
}
