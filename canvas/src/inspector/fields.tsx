/** The inspector's controls. Each shows a saved value, and saves a changed one by itself. */

import { insertNewlineAndIndent } from "@codemirror/commands";
import { EditorView, placeholder as hintInside, keymap } from "@codemirror/view";
import { ChevronRight, ChevronsUpDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, useContext, useMemo, useState } from "react";
import type { Suggestion } from "../model/generated";
import { isPressed } from "../studio/keys";
import { usePart } from "../studio/store";
import { redo, undo } from "../studio/transport";
import { CodeEditor } from "../text/CodeEditor";
import { references } from "../text/references";
import { type Draft, useDraft } from "../text/useDraft";
import { isComposing } from "../ui/controls";
import { report, type Save, useAhead } from "./model";

interface TextProps {
  label: string;
  value: string;
  save: Save<string>;
  placeholder?: string;
  /** Saves at each pause, which suits text that makes sense half typed. */
  live?: boolean;
}

interface LineProps extends TextProps, Omit<ComponentProps<"input">, "value"> {
  /** What to show under the text as it stands, saved or not. */
  below?: (text: string) => ReactNode;
  /** It is emptied as its text is sent. */
  adds?: boolean;
}

/** One line with no references in it. Enter saves, and Escape takes the typing back. */
export function LineInput({ label, value, save, live, adds, below, className = "", ...rest }: LineProps) {
  const draft = useDraft(value, save, { live, adds });
  return (
    <Checked draft={draft}>
      <input
        className={`pb-input ${className}`}
        aria-label={label}
        aria-invalid={Boolean(draft.error)}
        autoComplete="off"
        spellCheck={false}
        value={draft.text}
        onChange={(event) => draft.change(event.target.value)}
        onBlur={draft.leave}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          const { key, nativeEvent } = event;
          const travel = isPressed("Mod+Z", nativeEvent)
            ? undo
            : ["Mod+Shift+Z", "Mod+Y"].some((keys) => isPressed(keys, nativeEvent)) && redo;
          // Only typing that the plan has refused is left to the browser's own history.
          if (travel && !draft.error) {
            nativeEvent.preventDefault();
            draft.settle().then((isTaken) => void (isTaken && travel()));
          }
          if (key === "Enter") draft.leave();
          if (key === "Escape") draft.discard();
        }}
        {...rest}
      />
      {!draft.error && below?.(draft.text)}
    </Checked>
  );
}

export interface BoxProps extends TextProps {
  /** Enter starts a new line, as Shift+Enter always does. */
  long?: boolean;
  mono?: boolean;
  /** `#` is never a reference here. */
  literal?: boolean;
  /** What is saved may be spelled otherwise, so the typing stays until the focus leaves. */
  respelled?: boolean;
  /** It is part of a condition, which can read the step's own output. */
  tested?: boolean;
}

/** For fields that read other names than the selected step does. */
export const OffersContext = createContext<Suggestion[] | null>(null);

/** Text that grows with its lines, and offers references when `#` is typed. */
export function TextBox(props: BoxProps) {
  const { label, value, save, placeholder = "", live, long, mono, literal, respelled, tested } = props;
  const draft = useDraft(value, save, { live, respelled });
  const inspected = usePart("inspected");
  const offers = useContext(OffersContext) ?? ((tested && inspected.tested) || inspected.offers);
  const extensions = useMemo(() => {
    function enter(view: EditorView) {
      if (long || view.state.doc.lines > 1) return false;
      draft.leave();
      return true;
    }
    return [
      literal ? [] : references(offers),
      keymap.of([{ key: "Enter", run: enter, shift: insertNewlineAndIndent }]),
      EditorView.lineWrapping,
      placeholder ? hintInside(placeholder) : [],
    ];
  }, [draft, offers, long, literal, placeholder]);
  return (
    <Checked draft={draft}>
      <CodeEditor
        className="pb-input pb-text-box"
        data-long={long}
        data-mono={mono}
        aria-invalid={Boolean(draft.error)}
        draft={draft}
        label={label}
        extensions={extensions}
      />
    </Checked>
  );
}

function Checked({ draft, children }: { draft: Draft; children: ReactNode }) {
  return (
    <div className="pb-field pb-grow">
      {children}
      {draft.error && (
        <span className="pb-refusal" role="alert">
          {draft.error}
        </span>
      )}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  save: Save<string>;
  children: ReactNode;
}

export function Choice({ label, value, save, children }: ChoiceProps) {
  const [shown, choose] = useAhead(value, save);
  return (
    <span className="pb-choice">
      <select
        className="pb-input"
        aria-label={label}
        value={shown}
        onChange={(event) => report(choose(event.target.value))}
      >
        {children}
      </select>
      <ChevronsUpDown />
    </span>
  );
}

export function Switch({ label, value, save }: { label: string; value: boolean; save: Save<boolean> }) {
  const [shown, set] = useAhead(value, save);
  return (
    <label className="pb-switch">
      <input type="checkbox" checked={shown} onChange={(event) => report(set(event.target.checked))} />
      {label}
    </label>
  );
}

interface LabelledProps {
  label: ReactNode;
  /** Stands after the label, cut to one line. */
  about?: string;
  /** Stands below, in full. */
  hint?: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}

/** The control inside carries the same words as its own accessible name. */
export function Labelled(props: LabelledProps) {
  return (
    <div className="pb-field pb-grow">
      <div className="pb-row pb-field-head">
        <span className="pb-label">{props.label}</span>
        <span className="pb-hint pb-grow pb-clip" title={props.about}>
          {props.about}
        </span>
        {props.aside}
      </div>
      {props.children}
      {props.hint && <span className="pb-hint pb-prose">{props.hint}</span>}
    </div>
  );
}

/** `open` is how it starts. `note` says what is set inside. */
export function Section(props: { title: string; open?: boolean; note?: string; children: ReactNode }) {
  const [open, setOpen] = useState(props.open ?? true);
  return (
    <details className="pb-section" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {props.title}
        {!open && <span className="pb-hint pb-clip">{props.note}</span>}
      </summary>
      {open && <div className="pb-stack">{props.children}</div>}
    </details>
  );
}
