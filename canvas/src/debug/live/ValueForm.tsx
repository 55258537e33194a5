import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Unloaded, useWhole } from "../../evidence/Whole";
import type { Json } from "../../model/plan";
import { Button, isComposing, Notice } from "../../ui/controls";
import { withLineEnds, withLineFeeds } from "../../ui/lineEnds";
import { type Draft, type Typed, typedOf } from "./state";

interface Props {
  /** By their labels. */
  values: [string, Json][];
  submit: string;
  /** It gets the values that were changed. A refusal is shown in the form. */
  onSubmit: (changed: Record<string, Typed>) => Promise<unknown>;
  /** With it, the form takes the focus and can be left. */
  onClose?: () => void;
  /** Stands between the values and the buttons. */
  children?: ReactNode;
  actions?: ReactNode;
  /** Where to keep the changes, if they must outlast the form. */
  draft?: [Draft, (draft: Draft) => void];
  /** The values are a paused step's, so going on with the run submits them first. */
  isPaused?: boolean;
  /** Why that failed. */
  refusal?: string;
}

interface OneValueProps extends Omit<Props, "values" | "onSubmit"> {
  label: string;
  value: Json;
  onSubmit: (typed: Typed) => Promise<unknown>;
}

export function OneValueForm({ label, value, onSubmit, ...rest }: OneValueProps) {
  const submit = (changed: Record<string, Typed>) => onSubmit(Object.values(changed)[0] ?? typedOf(value));
  return <ValueForm values={[[label, value]]} onSubmit={submit} {...rest} />;
}

/** Values to type over, each as text or as JSON. */
export function ValueForm(props: Props) {
  const { values, submit, onSubmit, onClose, children, actions, draft, isPaused } = props;
  const form = useRef<HTMLFormElement>(null);
  const ownDraft = useState<Draft>(new Map());
  const [changes, setChanges] = draft ?? ownDraft;
  const [ownError, setError] = useState<string | null>(null);
  const error = ownError ?? props.refusal;
  const [isSending, setSending] = useState(false);
  const takesFocus = Boolean(onClose);

  async function send() {
    setSending(true);
    setError(null);
    try {
      await onSubmit(Object.fromEntries(changes));
      onClose?.();
    } catch (refusal) {
      setError((refusal as Error).message);
    } finally {
      setSending(false);
    }
  }
  return (
    <form
      ref={form}
      className="pb-stack pb-value-form"
      data-own-keys={isPaused ? "but-function-keys" : "all"}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSending) send();
      }}
      onKeyDown={(event) => {
        if (isComposing(event) || !(event.target instanceof HTMLTextAreaElement) || !onClose) return;
        if (event.key === "Escape") onClose();
        const isOneLine = !event.shiftKey && !event.target.value.includes("\n");
        if (event.key !== "Enter" || !(isOneLine || event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        form.current?.requestSubmit();
      }}
    >
      {values.map(([name, value], at) => (
        <TypedField
          key={name}
          {...{ name, value }}
          changed={changes.get(name)}
          takesFocus={takesFocus && at === 0}
          onChange={(to) => setChanges(new Map(changes).set(name, to))}
        />
      ))}
      {children}
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="pb-actions">
        {actions}
        {onClose && <Button onClick={onClose}>Cancel</Button>}
        <Button kind="primary" type="submit" disabled={isSending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface FieldProps {
  name: string;
  value: Json;
  changed: Typed | undefined;
  takesFocus: boolean;
  onChange: (typed: Typed) => void;
}

function TypedField({ name, value, changed, takesFocus, onChange }: FieldProps) {
  const whole = useWhole(value);
  const field = useRef<HTMLTextAreaElement>(null);
  const typed = useMemo(() => changed ?? typedOf(whole.value), [changed, whole.value]);
  const isUnloaded = whole.isPreview && !changed;
  const wantsFocus = !isUnloaded && (takesFocus || whole.isOpen);
  useLayoutEffect(() => {
    if (!wantsFocus) return;
    field.current?.focus();
    if (!field.current?.value.includes("\n") && !whole.isOpen) field.current?.select();
  }, [wantsFocus, whole.isOpen]);
  if (isUnloaded) {
    return (
      <div className="pb-field">
        <span className="pb-label pb-clip">{name}</span>
        <Unloaded whole={whole} />
      </div>
    );
  }
  return (
    <div className="pb-field">
      <div className="pb-row pb-kinds">
        <span className="pb-label pb-grow pb-clip">{name}</span>
        {[false, true].map((is_json) => (
          <Button
            key={String(is_json)}
            small
            kind="quiet"
            aria-pressed={is_json === typed.is_json}
            onClick={() => onChange({ ...typed, is_json })}
          >
            {is_json ? "JSON" : "Text"}
          </Button>
        ))}
      </div>
      <textarea
        ref={field}
        className={typed.is_json ? "pb-input pb-mono" : "pb-input"}
        aria-label={name}
        rows={1}
        spellCheck={false}
        value={withLineFeeds(typed.text)}
        onChange={(event) => onChange({ ...typed, text: withLineEnds(event.target.value, typed.text) })}
      />
    </div>
  );
}
