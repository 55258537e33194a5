/** Whether text from outside the plan has been pasted or dropped into the Text tab, and not yet saved. */

import { EditorView } from "@codemirror/view";
import { part } from "../studio/store";

const PREFIX = "planboard.pasted.";
let taken = "";
let pastes = 0;

/** A plan's own text, which is moved or copied within it, is not from outside. */
const marked = (text: string) => `${part("file").name}\n${text.replaceAll("\r", "").trim()}`;
const key = () => PREFIX + part("file").name;

function noteTaken(_: Event, { state }: EditorView) {
  const { from, to, empty } = state.selection.main;
  taken = marked(empty ? state.doc.lineAt(from).text : state.sliceDoc(from, to));
}

function noteArrival(data: DataTransfer | null) {
  if (!data?.files.length && marked(data?.getData("text/plain") ?? "") === taken) return;
  pastes++;
  // It is stored because ReWOO text that cannot be read yet outlasts a reload.
  localStorage.setItem(key(), "yes");
}

export const watchPastes = EditorView.domEventObservers({
  copy: noteTaken,
  cut: noteTaken,
  dragstart: noteTaken,
  paste: (event) => noteArrival(event.clipboardData),
  drop: (event) => noteArrival(event.dataTransfer),
});

/** Tells `save` whether the text holds such a paste, until a reply shows that the text was taken. */
export async function withPasted<Reply>(
  save: (pasted: boolean) => Promise<Reply>,
  wasTaken: (reply: Reply) => boolean = () => true,
) {
  const [name, before] = [key(), pastes];
  const reply = await save(localStorage.getItem(name) !== null);
  if (pastes === before && wasTaken(reply)) localStorage.removeItem(name);
  return reply;
}
