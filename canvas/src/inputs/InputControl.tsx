/** The control for one input. Whatever it is, its value is text, which `runtime/inputs.py` reads. */

import { ChevronsUpDown, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useState } from "react";
import { LARGE, Unloaded, useWhole } from "../evidence/Whole";
import { FileDrop } from "../files/FileDrop";
import { onlyFiles } from "../files/model";
import { asText, count } from "../model/format";
import { type Json, jsonOrText } from "../model/json";
import type { PlanInput } from "../model/plan";
import { IconButton, isComposing } from "../ui/controls";
import { withLineEnds, withLineFeeds } from "../ui/lineEnds";
import { useLargePaste } from "./pasting";
import "./inputs.css";

interface Props {
  input: PlanInput;
  /** Undefined while the input stands at its default. */
  typed: string | undefined;
  onChange: (text: string | undefined) => void;
  /** Enter was pressed in a control of one line. */
  onSubmit?: () => void;
}

interface ControlProps extends Omit<Props, "typed"> {
  label: string;
  /** Null for a required input that has no value yet. */
  text: string | null;
}

export function InputControl({ typed, ...props }: Props) {
  const { name, label, help, type, choices, text } = props.input;
  const [whole, [isEditing, setEditing]] = [useWhole(typed ?? text), useState(false)];
  const isFile = type === "file" || type === "files";
  const Control = isFile ? Files : choices ? (type === "list" ? Ticks : Choice) : (CONTROLS[type ?? ""] ?? Text);
  const replace = (to: string) => {
    setEditing(false);
    props.onChange(Control === Lines ? `${to}\n` : to);
  };
  const around = useLargePaste(replace);
  const isLarge = !isFile && (whole.value?.length ?? 0) > LARGE;
  const isOpened = whole.isOpen && !whole.isPreview;
  useLayoutEffect(() => {
    if (isOpened) around.current?.querySelector("textarea")?.focus();
  }, [isOpened, around]);
  // What is being typed stays in its field as it grows.
  const onChange = (to: string | undefined) => {
    setEditing(true);
    props.onChange(to);
  };
  return (
    <div ref={around} className="pb-field">
      <span className="pb-label" title={`#${name}`}>
        {label || name} {Control === Text && <span className="pb-hint pb-input-type">{type}</span>}
      </span>
      {whole.isPreview || (isLarge && !isEditing && !whole.isOpen) ? (
        <Unloaded whole={whole}>
          <IconButton small icon={X} label={`Clear ${label || name}`} onClick={() => replace("")} />
        </Unloaded>
      ) : (
        <Control {...props} label={label || name} text={whole.value} onChange={onChange} />
      )}
      {help && <span className="pb-hint pb-prose">{help}</span>}
    </div>
  );
}

function Text({ input, label, text, onChange, onSubmit }: ControlProps) {
  function enter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event) || !onSubmit) return;
    event.preventDefault();
    onSubmit();
  }
  const shared = {
    "aria-label": label,
    placeholder: input.text === null ? "Required" : undefined,
    value: withLineFeeds(text ?? ""),
  };
  // Not type="number": a browser drops or misreads "1,200" in silence, where the plan says what is wrong with it.
  return input.type === "number" ? (
    <input
      {...shared}
      className="pb-input"
      inputMode="decimal"
      autoComplete="off"
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={enter}
    />
  ) : (
    <textarea
      {...shared}
      className={input.type === "json" ? "pb-input pb-mono" : "pb-input"}
      rows={1}
      onChange={(event) => onChange(withLineEnds(event.target.value, text ?? ""))}
      onKeyDown={enter}
    />
  );
}

function Toggle({ label, text, onChange }: ControlProps) {
  useEffect(() => {
    if (text === null) onChange("false"); // a switch cannot show that it has no value
  });
  return (
    <label className="pb-toggle pb-row">
      <input
        type="checkbox"
        role="switch"
        aria-label={label}
        aria-checked={text === "true"}
        checked={text === "true"}
        onChange={(event) => onChange(String(event.target.checked))}
      />
      {text === "true" ? "Yes" : "No"}
    </label>
  );
}

function Choice({ input, label, text, onChange }: ControlProps) {
  const choices = input.choices?.map((each) => asText(each)) ?? [];
  return (
    <span className="pb-choice">
      <select
        className="pb-input"
        aria-label={label}
        value={text ?? ""}
        onChange={(event) => onChange(event.target.value)}
      >
        {(text === null || !choices.includes(text)) && (
          <option value={text ?? ""} disabled>
            {text || "Choose…"}
          </option>
        )}
        {choices.map((each) => (
          <option key={each} value={each}>
            {each}
          </option>
        ))}
      </select>
      <ChevronsUpDown />
    </span>
  );
}

function Ticks({ input: { choices = [] }, label, text, onChange }: ControlProps) {
  const held = jsonOrText(text ?? "[]");
  const ticked = Array.isArray(held) ? held : [];
  const tick = (choice: Json, isOn: boolean) =>
    onChange(asText(choices.filter((each) => (each === choice ? isOn : ticked.includes(each)))));
  return (
    <fieldset className="pb-ticks" aria-label={label}>
      {choices.map((each) => (
        <label key={asText(each)} className="pb-row">
          <input
            type="checkbox"
            checked={ticked.includes(each)}
            onChange={({ target }) => tick(each, target.checked)}
          />
          {asText(each)}
        </label>
      ))}
    </fieldset>
  );
}

/** What is typed here ends in a line break, so that a comma in its only line does not split that. */
function Lines({ label, text, onChange }: ControlProps) {
  const held = jsonOrText(text ?? "");
  const isLine = (item: Json) => typeof item === "number" || (typeof item === "string" && /^[^\s[](.*\S)?$/.test(item));
  const asLines = Array.isArray(held) && held.every(isLine) && !text?.endsWith("\n");
  const shown = asLines ? held.join("\n") : (text ?? "").replace(/\n$/, "");
  const items = Array.isArray(held) ? held.length : shown.split("\n").filter((line) => line.trim()).length;
  return (
    <>
      <textarea
        className="pb-input"
        rows={2}
        aria-label={label}
        placeholder="One item on each line"
        value={shown}
        onChange={(event) => onChange(`${event.target.value}\n`)}
      />
      {items > 0 && <span className="pb-hint">{count(items, "item")}, one on each line</span>}
    </>
  );
}

function Files({ input, label, text, onChange }: ControlProps) {
  const many = input.type === "files";
  return (
    <FileDrop
      {...{ label, many }}
      files={onlyFiles(text)}
      fallback={[jsonOrText(input.text ?? "")].flat().join(", ")}
      onChange={(files) => onChange(files[0] && asText(many ? files : files[0]))}
    />
  );
}

const CONTROLS: Record<string, typeof Text> = { boolean: Toggle, list: Lines };
