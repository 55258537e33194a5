const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** Keys such as `Mod+Shift+Z`, as this keyboard labels them. */
export const keysOf = (keys: string) => keys.replace("Mod", IS_MAC ? "⌘" : "Ctrl");

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const names = keys.split("+");
  const key = names.at(-1) ?? "";
  // Whether a sign needs Shift depends on the keyboard.
  const shiftFits = /^\W$/.test(key) || names.includes("Shift") === event.shiftKey;
  return (
    key.toLowerCase() === event.key?.toLowerCase() &&
    names.includes("Mod") === (IS_MAC ? event.metaKey : event.ctrlKey) &&
    names.includes("Alt") === event.altKey &&
    shiftFits
  );
}

const closest = (event: Event, selector: string) => event.target instanceof Element && event.target.closest(selector);

export const isTyping = (event: Event) =>
  Boolean(closest(event, "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable]"));

/** A click on nothing in particular leaves the focus on the page around the Studio. */
const isAround = ({ target }: Event) =>
  target instanceof Element && target.contains(document.querySelector(".pb-studio"));

/** A paused step's form leaves F8 and its like to the debugger. */
const keepersOf = (event: Event) =>
  event instanceof KeyboardEvent && /^F\d+$/.test(event.key)
    ? "[data-own-keys]:not([data-own-keys=but-function-keys])"
    : "[data-own-keys]";

/** Whether the event is none of the Studio's business: it is for a dialog or a form, or for another part of the page. */
export const isElsewhere = (event: Event) =>
  Boolean(closest(event, `dialog, [popover], ${keepersOf(event)}`)) ||
  !(isAround(event) || closest(event, ".pb-studio"));

export const isOnCanvas = (event: Event) =>
  isAround(event) || Boolean(closest(event, ".pb-canvas, .pb-toolbar, .pb-evidence"));
