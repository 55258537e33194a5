/** A document, opened at the passage that a step found in it. */

import { ExternalLink } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Markdown } from "../evidence/Markdown";
import { fileUrl } from "../files/model";
import type { Citation, OpenedSource } from "../model/generated";
import { Notice } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { sourceServer } from "./server";

export function SourceDialog({ cited, onClose }: { cited: Citation; onClose: () => void }) {
  const { address, title, page, text, file } = cited;
  const [opened, setOpened] = useState<OpenedSource | null>(null);
  const [error, setError] = useState<string | null>(null);
  const mark = useRef<HTMLElement>(null);
  useEffect(() => {
    sourceServer()
      ?.open(cited)
      .then(setOpened, (refusal: Error) => setError(refusal.message));
  }, [cited]);
  useEffect(() => {
    if (opened) mark.current?.scrollIntoView({ block: "center" });
  }, [opened]);
  const found = opened?.is_found ? opened : null;
  const link = file && sourceServer() && fileUrl(file);
  return (
    <Dialog title={address} width={found?.picture ? 1180 : 760} onClose={onClose}>
      <div className="pb-row pb-source-place">
        {page && <b>Page {page}</b>}
        <span className="pb-hint pb-clip pb-grow">{title !== address && title}</span>
        {!opened && !error && sourceServer() && <span className="pb-hint">Opening the document…</span>}
        {link && (
          <a href={page ? `${link}#page=${page}` : link} target="_blank" rel="noreferrer">
            <ExternalLink /> Open the file
          </a>
        )}
      </div>
      {error && <Notice tone="warn">The document cannot be opened. {error}</Notice>}
      {opened && !found && (
        <Notice tone="warn">The document has changed, and no longer holds this passage here.</Notice>
      )}
      <div className="pb-source-view" data-opened={found !== null}>
        <div>
          {found?.before.trim() && <Markdown text={found.before} />}
          {text && (
            <mark ref={mark}>
              <Markdown text={text} />
            </mark>
          )}
          {found?.after.trim() && <Markdown text={found.after} />}
        </div>
        {found?.picture && (
          <div>
            <img src={found.picture} alt={`Page ${page} of ${address}`} />
          </div>
        )}
      </div>
    </Dialog>
  );
}
