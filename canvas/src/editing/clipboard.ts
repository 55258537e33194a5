/** Steps travel as a plan's YAML on the system's clipboard, so they can go between plans, tabs and editors. */

import { useLayoutEffect } from "react";
import { count } from "../model/format";
import type { XY } from "../model/plan";
import { isElsewhere, isTyping, keysOf } from "../studio/keys";
import { isEditable, toast, useStudio } from "../studio/store";
import { edit, type Fields, isConnected, request, send } from "../studio/transport";
import { selectAdded, selectedSteps } from "./actions";
import { presentFrame } from "./frames";
import { unplaced } from "./placing";

export async function copy(andDelete = false) {
  const ids = selectedSteps();
  // Safari lets a page write only during the key press, so it is given the text as a promise.
  const text = request("copy", { ids }).then((yaml) => new Blob([yaml], { type: "text/plain" }));
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  } catch {
    return toast("The browser did not allow copying. Use Duplicate, or copy from the Text tab.", "bad");
  }
  if (andDelete) await edit({ op: "delete_steps", ids });
  else toast(`Copied ${count(ids.length, "step")}.`);
}

export async function pasteAt(position: XY | undefined, under: string) {
  let text: string;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    return toast(`The browser did not allow pasting from a menu. Press ${keysOf("Mod+V")}.`, "bad");
  }
  paste({ text, position, others: unplaced(under), under });
}

async function paste(fields: Fields<"paste">) {
  const pasting = send("paste", fields);
  selectAdded(pasting);
  const { dropped = [], notices = [] } = (await pasting) ?? {};
  if (!dropped.length) return;
  const names = dropped.map((id) => `#${id}`).join(", ");
  const said = `The pasted steps no longer lead to or wait for ${names}, which did not come with them.`;
  toast([said, ...notices].join(" "), "warn");
}

export function useClipboard() {
  useLayoutEffect(() => {
    const isOurs = (event: Event) => isConnected() && !isTyping(event) && !isElsewhere(event);
    const onCopy = (event: ClipboardEvent) => {
      if (!isOurs(event) || !selectedSteps().length || getSelection()?.toString()) return;
      event.preventDefault();
      copy(event.type === "cut" && isEditable(useStudio.getState()));
    };
    const onPaste = (event: ClipboardEvent) => {
      const text = event.clipboardData?.getData("text/plain");
      if (!text || !isOurs(event) || !isEditable(useStudio.getState())) return;
      event.preventDefault();
      paste({ text, under: presentFrame() });
    };
    const listening = new AbortController();
    document.addEventListener("copy", onCopy, listening);
    document.addEventListener("cut", onCopy, listening);
    document.addEventListener("paste", onPaste, listening);
    return () => listening.abort();
  }, []);
}
