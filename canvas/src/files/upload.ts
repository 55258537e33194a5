import { FILE_BYTES, type FileValue } from "./model";

const underWay = new Set<Promise<unknown>>();

/** Stores the file for a run. It is rejected with a sentence for the person. */
export function upload(file: File): Promise<FileValue> {
  const sending = send(file).finally(() => underWay.delete(sending));
  underWay.add(sending);
  return sending;
}

export const isUploading = () => underWay.size > 0;

/** A run that starts just after a drop waits for this, or it would take the file that was there before. */
export async function uploadsDone() {
  await Promise.all(underWay);
  await new Promise((resolve) => setTimeout(resolve)); // the controls take their files first
}

async function send(file: File): Promise<FileValue> {
  if (file.size > FILE_BYTES) throw new Error(`The file "${file.name}" is over the limit of ${FILE_BYTES / 1e6} MB.`);
  const body = await file.arrayBuffer().catch(() => {
    throw new Error(`"${file.name}" cannot be read. If it is a folder, choose the files in it.`);
  });
  const reply = await fetch(`planboard-files?name=${encodeURIComponent(file.name)}`, { method: "POST", body }).catch(
    () => {
      throw new Error(`"${file.name}" was not sent, because the connection to Planboard is lost.`);
    },
  );
  if (reply.ok) return reply.json();
  const isSentence = reply.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(isSentence ? await reply.text() : `"${file.name}" was refused (${reply.status}). Reload the page.`);
}
