/** A change of page would overtake the edits that are on their way, so it waits for them. */

import { stopPresenting } from "../present/Present";
import { flushField } from "./focus";
import { useStudio } from "./store";
import { isConnected, send } from "./transport";

const hasUnconfirmed = () => useStudio.getState().unconfirmed > 0;
const isWorthWaiting = () => isConnected() && hasUnconfirmed() && !useStudio.getState().offline;

addEventListener(
  "click",
  (event) => {
    const link = event.target instanceof Element && event.target.closest<HTMLElement>("a[href]");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || opensElsewhere || !event.isTrusted || !isWorthWaiting()) return;
    event.preventDefault();
    event.stopPropagation();
    send("look").then(() => link.click());
  },
  true,
);

let awaitedEntry: string | null = null;

// Back and Forward. Older browsers lack this API, and have no way to hold them.
window.navigation?.addEventListener("navigate", (event) => {
  const { key } = event.destination;
  if (event.navigationType !== "traverse" || !event.cancelable || !isConnected()) return;
  if (useStudio.getState().isPresenting) {
    event.preventDefault();
    return stopPresenting();
  }
  const hasWaited = key === awaitedEntry;
  awaitedEntry = null;
  if (hasWaited) return;
  flushField();
  if (!isWorthWaiting()) return;
  event.preventDefault();
  awaitedEntry = key;
  send("look").then(() => awaitedEntry === key && navigation.traverseTo(key));
});

// Where Back could not be held, it still ends the presentation.
addEventListener("popstate", () => useStudio.getState().isPresenting && stopPresenting());

addEventListener("beforeunload", (event) => hasUnconfirmed() && event.preventDefault());
