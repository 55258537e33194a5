/** File values, as `plan/files.py` defines them, and where their bytes are. */

import { isMapping, type Json, jsonOrText } from "../model/json";

export type FileValue = { $file: string; name: string; type: string; size: number };

/** As `STORED_FILE_BYTES`. The server holds the limit; this only spares a long upload. */
export const FILE_BYTES = 25_000_000;

export function isFile(value: Json | undefined): value is FileValue {
  if (!isMapping(value)) return false;
  const { $file, name, type, size } = value;
  const hasWords = typeof name === "string" && typeof type === "string";
  return typeof $file === "string" && /^[0-9a-f]{64}$/.test($file) && hasWords && typeof size === "number";
}

/** The files at any depth of a value. */
export function filesIn(value: Json): FileValue[] {
  if (isFile(value)) return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(filesIn) : [];
}

/** The files that a value, or an input's text, consists of. There are none if it holds anything else. */
export function onlyFiles(value: Json): FileValue[] {
  const held = typeof value === "string" && /^\[?\{"\$file"/.test(value) ? jsonOrText(value) : value;
  const listed = Array.isArray(held) ? held : [held];
  return listed.every(isFile) ? listed : [];
}

export function sizeOf({ size }: { size: number }): string {
  if (size < 1000) return `${size} ${size === 1 ? "byte" : "bytes"}`;
  return size < 999_500 ? `${Math.round(size / 1000)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

let embedded: ((id: string) => string | undefined) | null = null;

/** A report has no server. It gives each file's bytes in base64, or nothing for a file that it leaves out. */
export function embedFiles(base64Of: (id: string) => string | undefined) {
  embedded = base64Of;
}

export const isImage = ({ type }: FileValue) => /^image\/(png|jpeg|gif|webp|svg\+xml)$/.test(type);

/** Null for a file that a report leaves out. A PDF opens at a page if `#page=3` is added. */
export function fileUrl(file: FileValue): string | null {
  if (!embedded) return `planboard-files/${file.$file}/${encodeURIComponent(file.name.replace(/[/\\]|^\.+$/g, "_"))}`;
  const content = embedded(file.$file);
  // A data URL has an origin of its own, even if it is opened in a tab.
  return content === undefined
    ? null
    : `data:${isImage(file) ? file.type : "application/octet-stream"};base64,${content}`;
}
