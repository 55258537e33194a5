import { LoaderCircle, Upload } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { FileChip } from "./FileView";
import type { FileValue } from "./model";
import { upload } from "./upload";

interface Props {
  label: string;
  files: FileValue[];
  many: boolean;
  /** What stands while there is no file, such as a default in `docs/`. */
  fallback?: string;
  onChange: (files: FileValue[]) => void;
}

/** Takes files by a drop, a paste or the browser's own dialog. One that is refused does not stop the others. */
export function FileDrop({ label, files, many, fallback, onChange }: Props) {
  const [sending, setSending] = useState(0);
  const [refusals, setRefusals] = useState<string[]>([]);
  const [isOver, setOver] = useState(false);
  const latest = useRef({ files, onChange, turn: 0 });
  Object.assign(latest.current, { files, onChange });

  async function take(chosen: File[]) {
    if (!chosen.length) return;
    if (!many && chosen.length > 1) return setRefusals([`This takes one file, and ${chosen.length} were given.`]);
    const turn = ++latest.current.turn;
    setRefusals([]);
    setSending((count) => count + 1);
    const sent = await Promise.allSettled(chosen.map(upload));
    setSending((count) => count - 1);
    setRefusals(sent.flatMap((each) => (each.status === "rejected" ? [each.reason.message] : [])));
    const added = sent.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    const now = latest.current;
    if (!added.length || (!many && turn !== now.turn)) return;
    now.files = many ? [...new Map([...now.files, ...added].map((file) => [keyOf(file), file])).values()] : added;
    now.onChange(now.files);
  }

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    if (event.type === "drop") take([...event.dataTransfer.files]);
  }

  const invitation = many ? "Drop files, or choose" : files.length ? "Replace it" : "Drop a file, or choose";
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the file input inside serves the keyboard
    <div className="pb-field" onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      {files.map((file) => (
        <FileChip key={keyOf(file)} file={file} onRemove={() => onChange(files.filter((each) => each !== file))} />
      ))}
      <label className="pb-file-drop pb-row" data-over={isOver} data-filled={files.length > 0}>
        <input
          type="file"
          aria-label={label}
          multiple={many}
          onPaste={(event) => take([...event.clipboardData.files])}
          onChange={({ target }) => {
            take([...(target.files ?? [])]);
            target.value = ""; // so that the same file can be chosen again once it has changed
          }}
        />
        {sending ? <LoaderCircle className="pb-spin" /> : <Upload />}
        <span className="pb-clip">{sending ? "Sending…" : invitation}</span>
      </label>
      {!files.length && fallback && <span className="pb-hint">Without one: {fallback}</span>}
      {refusals.length > 0 && (
        <span className="pb-file-refusal pb-prose" role="alert">
          {refusals.join("\n")}
        </span>
      )}
    </div>
  );
}

const keyOf = (file: FileValue) => file.$file + file.name;
