/** Hearing of what others do to the open plan, and telling the person. */

import { useEditing } from "../editing/state";
import { holdSeen, shownPlan } from "./seen";
import { showDockTab, toast, useStudio } from "./store";
import { isConnected, refresh } from "./transport";

const IDLE_MS = 10_000;
const TO_VERSIONS = { label: "See versions", act: () => showDockTab("versions") };

let idle: ReturnType<typeof setTimeout> | undefined;

function look() {
  if (isConnected() && !document.hidden) refresh();
}

useStudio.subscribe(({ parts: { file }, opened }, before) => {
  clearTimeout(idle);
  idle = setTimeout(look, IDLE_MS);
  if (opened !== before.opened || file?.epoch === before.parts.file?.epoch) return;
  if (file?.news) queueMicrotask(() => toast(file.news ?? "", "warn", TO_VERSIONS));
});

useEditing.subscribe(({ popup }, before) => {
  if (popup === before.popup) return;
  if (popup) holdSeen(shownPlan());
  // A popup closes first, and then acts.
  else queueMicrotask(() => useEditing.getState().popup || holdSeen(null));
});

addEventListener("focus", look);
document.addEventListener("visibilitychange", look);
