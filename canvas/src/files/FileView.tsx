/** Showing a file. Its content enters the page only as a picture or as plain text. */

import { Download, ExternalLink, FileText, Image, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../ui/controls";
import { type FileValue, fileUrl, isImage, sizeOf } from "./model";
import "./files.css";

const PREVIEW_BYTES = 4_000;
const TEXT_TYPE = /^text\/|^application\/(json|yaml|xml)$/;

/** A file on one line, with its download. */
export function FileChip({ file, onRemove }: { file: FileValue; onRemove?: () => void }) {
  const url = fileUrl(file);
  const Icon = isImage(file) ? Image : FileText;
  const link = { className: "pb-button", "data-kind": "quiet", "data-square": true, "data-small": true };
  return (
    <div className="pb-file pb-row" data-file={file.name}>
      <Icon />
      <span className="pb-clip" title={`${file.name} (${sizeOf(file)}, ${file.type})`}>
        {file.name}
      </span>
      {/* In a narrow form the name needs the room. */}
      <span className="pb-hint pb-file-size">{url ? !onRemove && sizeOf(file) : "not in this report"}</span>
      {file.type === "application/pdf" && url && !url.startsWith("data:") && (
        <a {...link} href={url} target="_blank" rel="noreferrer" aria-label={`Open ${file.name}`} title="Open">
          <ExternalLink />
        </a>
      )}
      {url && (
        <a {...link} href={url} download={file.name} aria-label={`Download ${file.name}`} title="Download">
          <Download />
        </a>
      )}
      {onRemove && <IconButton small icon={X} label={`Remove ${file.name}`} onClick={onRemove} />}
    </div>
  );
}

/** A file with a preview, if it is a picture or text. */
export function FileCard({ file }: { file: FileValue }) {
  const url = fileUrl(file);
  const [broken, setBroken] = useState<string | null>(null);
  return (
    <div className="pb-file-card">
      <FileChip file={file} />
      {url && url !== broken && isImage(file) && (
        <img src={url} alt={file.name} loading="lazy" onError={() => setBroken(url)} />
      )}
      {url && TEXT_TYPE.test(file.type) && <TextStart key={url} url={url} isCut={file.size > PREVIEW_BYTES} />}
    </div>
  );
}

function TextStart({ url, isCut }: { url: string; isCut: boolean }) {
  const [text, setText] = useState("");
  useEffect(() => {
    startOf(url)
      .then((bytes) => setText(new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true })))
      .catch(() => setText("")); // a file that is gone, or in another encoding, has no preview
  }, [url]);
  return text ? <pre className="pb-mono pb-prose">{isCut ? `${text}…` : text}</pre> : null;
}

async function startOf(url: string): Promise<Uint8Array | undefined> {
  // A report may fetch nothing, not even its own data.
  if (url.startsWith("data:")) {
    const at = url.indexOf(",") + 1;
    const start = atob(url.slice(at, at + Math.ceil(PREVIEW_BYTES / 3) * 4));
    return Uint8Array.from(start, (each) => each.charCodeAt(0));
  }
  const reply = await fetch(url);
  const reader = reply.ok ? reply.body?.getReader() : undefined;
  const first = await reader?.read();
  reader?.cancel();
  return first?.value?.slice(0, PREVIEW_BYTES);
}
