/** The focus decides whether a key is text or a shortcut, so it never moves later than the person expects. */

import { flushSync } from "react-dom";

/** Draws what is pending, then focuses. A move that waited for a frame would be overtaken by the next key. */
export function focusOn(find: () => HTMLElement | null, options?: FocusOptions) {
  flushSync(() => {});
  find()?.focus(options);
}

/** The server's reply, or undefined if the person has meanwhile turned to something else, which must keep the focus. */
export async function unlessGoneOn<Reply>(asking: Promise<Reply>): Promise<Reply | undefined> {
  let hasPressed = false;
  let keyedIn: EventTarget | null = null;
  const listening = new AbortController();
  const first = { capture: true, signal: listening.signal };
  addEventListener(
    "pointerdown",
    () => {
      hasPressed = true;
    },
    first,
  );
  addEventListener(
    "keydown",
    ({ target }) => {
      keyedIn ??= target;
    },
    first,
  );
  const reply = await asking.finally(() => listening.abort());
  return hasPressed || (keyedIn && keyedIn !== document.activeElement) ? undefined : reply;
}

/** A field sends its edit as it loses the focus, and that must come before what is to use the edit. */
export function flushField() {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement) {
    focused.blur();
    focused.focus({ preventScroll: true });
  }
}
