import type { ComponentProps, KeyboardEvent } from "react";
import { isComposing } from "../ui/controls";

interface Props extends Omit<ComponentProps<"textarea">, "onChange"> {
  value: string;
  onChange: (text: string) => void;
  onSend: () => void;
  onEscape?: () => void;
}

/** Enter sends, and Shift+Enter starts a line. Keys that an input method takes do neither. */
export function MessageBox({ onChange, onSend, onEscape, ...rest }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (event.key === "Escape") onEscape?.();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    onSend();
  }
  return (
    <textarea
      rows={1}
      data-own-keys
      {...rest}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={onKeyDown}
    />
  );
}
