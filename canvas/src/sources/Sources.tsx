/** The pages, files and passages that an answer rests on. A document opens at its passage. */

import { FileText, Globe, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { Few, Section } from "../debug/parts";
import { unmarked } from "../evidence/unmarked";
import type { Citation, Origin } from "../model/generated";
import type { StepRecord } from "../model/run";
import { SourceDialog } from "./SourceDialog";
import { sourceServer } from "./server";
import "./sources.css";

const CITING = ["search", "wikipedia", "retrieve", "read"];

const keyOf = ({ address, page, text }: Citation) => JSON.stringify([address, page, text]);

/** A run's sources, and what its steps could not read. It is nothing if there is neither. */
export function Sources({ sources, isTitled = true }: { sources: Origin[]; isTitled?: boolean }) {
  const cited = sources.flatMap((source) => source.cited);
  const notes = sources.flatMap((source) => source.notes);
  if (!cited.length && !notes.length) return null;
  return (
    <div className="pb-cited" data-sources>
      {isTitled && cited.length > 0 && <h3>Sources</h3>}
      <Citations cited={cited} />
      <Notes notes={notes} />
    </div>
  );
}

/** What one step found, and what it could not read. */
export function StepSources({ step, record }: { step: string; record: StepRecord }) {
  const { tool, lap, output, status, calls } = record;
  const [found, setFound] = useState<{ output: unknown; cited: Citation[] } | null>(null);
  const hasSources = status === "done" && CITING.includes(tool);
  useEffect(() => {
    if (!hasSources) return;
    sourceServer()
      ?.citations(step, lap)
      .then(
        (cited) => setFound({ output, cited }),
        () => setFound(null),
      );
  }, [step, lap, output, hasSources]);
  const cited = hasSources && found?.output === output ? found.cited : [];
  const notes = Object.values(calls).flatMap((call) => call.attempts?.at(-1)?.notes ?? []);
  if (!cited.length && !notes.length) return null;
  return (
    <Section title="Sources">
      <div className="pb-cited">
        <Citations cited={cited} />
        <Notes notes={notes} />
      </div>
    </Section>
  );
}

function Notes({ notes }: { notes: string[] }) {
  return (
    <Few of={[...new Set(notes)]}>
      {(note) => (
        <p key={note} className="pb-source-note" data-note>
          <TriangleAlert aria-label="Warning" />
          <span className="pb-prose">{note}</span>
        </p>
      )}
    </Few>
  );
}

function Citations({ cited }: { cited: Citation[] }) {
  const [opened, setOpened] = useState<Citation | null>(null);
  const distinct = [...new Map(cited.map((each) => [keyOf(each), each])).values()];
  return (
    <>
      <Few of={distinct}>{(each) => <Source key={keyOf(each)} cited={each} onOpen={setOpened} />}</Few>
      {opened && <SourceDialog cited={opened} onClose={() => setOpened(null)} />}
    </>
  );
}

/** A page's title is its own claim, so the site stands beside it. */
function Source({ cited, onOpen }: { cited: Citation; onOpen: (cited: Citation) => void }) {
  const { title, address, page, text, file, number } = cited;
  const site = /^https?:\/\//.test(address) && URL.canParse(address) ? new URL(address).hostname : null;
  if (site) {
    return (
      <a className="pb-source" data-citation href={address} target="_blank" rel="noreferrer">
        <Globe />
        <span className="pb-clip">{title}</span>
        {title !== address && <small className="pb-clip">{site}</small>}
      </a>
    );
  }
  const canOpen = text !== undefined || (sourceServer() && (file || address.startsWith("docs/")));
  const hint =
    title === address
      ? unmarked(text ?? "")
          .slice(0, 120)
          .split("\n")[0]
      : title.split(" › ").at(-1);
  return (
    <button type="button" className="pb-source" data-citation disabled={!canOpen} onClick={() => onOpen(cited)}>
      <FileText />
      {number && <b>[{number}]</b>}
      <span className="pb-clip">{address.replace(/^docs\//, "")}</span>
      {page && <b>p. {page}</b>}
      {hint && <small className="pb-clip">{hint}</small>}
    </button>
  );
}
