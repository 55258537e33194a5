import { Check, History, RotateCcw } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Hunk, VersionView } from "../model/generated";
import { toast, usePart } from "../studio/store";
import { request, undo } from "../studio/transport";
import { Button, Chip, Empty, stepFocus } from "../ui/controls";
import { Comparison } from "./Comparison";

const REASONS: Record<VersionView["reason"], string> = {
  created: "Created",
  edited: "Edited",
  outside: "Found on disk",
  restored: "Restored",
  chosen: "Kept in a conflict",
  "set aside": "Set aside",
};

const LISTED_AT_FIRST = 50;
/** In pixels: the table's heading and a line. */
const ABOVE_FIRST_CHANGE = 52;
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export function VersionsPanel() {
  const restore = (number: number) =>
    request("restore", { number }).then(
      () => toast(`Restored version ${number}.`, "good", { label: "Undo", act: undo }),
      (error: Error) => toast(error.message, "bad"),
    );
  return (
    <Versions
      noun="plan"
      stamp={usePart("file")}
      list={(most) => request("versions", { most })}
      compare={(number) => request("compare_version", { number })}
      restore={restore}
    >
      Each burst of edits is kept as a version that you can compare and restore.
    </Versions>
  );
}

interface Source {
  noun: string;
  /** It changes with each save. */
  stamp: unknown;
  list: (most: number) => Promise<VersionView[]>;
  compare: (number: number) => Promise<Hunk[]>;
  restore: (number: number) => void;
}

const report = (error: Error) => toast(error.message, "bad");

/** The versions of a plan or of a tool file. `children` say how they come about. */
export function Versions({ children, ...source }: Source & { children: ReactNode }) {
  const [versions, setVersions] = useState<VersionView[]>();
  const [chosen, choose] = useState<number>();
  const [most, setMost] = useState(LISTED_AT_FIRST);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each save may add a version
  useEffect(() => void source.list(most).then(setVersions, report), [source.stamp, most]);
  if (!versions) return null;
  const shown = versions.find(({ number }) => number === chosen) ?? versions.find(({ current }) => !current);
  if (!shown) {
    return (
      <Empty icon={History} title="No earlier versions yet">
        {children}
      </Empty>
    );
  }
  return (
    <div className="pb-versions">
      <nav aria-label="Versions" onKeyDown={(event) => stepFocus(event, "ArrowUp", "ArrowDown")}>
        {versions.map(({ number, time, reason, author, current }) => (
          <button key={number} type="button" aria-current={number === shown.number} onClick={() => choose(number)}>
            <strong>v{number}</strong>
            <span className="pb-grow pb-clip">{REASONS[reason]}</span>
            {current && <Chip tone="accent">now</Chip>}
            <span className="pb-hint">{WHEN.format(time * 1000)}</span>
            {author && (
              <span className="pb-hint pb-clip" title={author}>
                {author}
              </span>
            )}
          </button>
        ))}
        {versions.length === most && (
          <button type="button" onClick={() => setMost(most * 4)}>
            Show older versions
          </button>
        )}
      </nav>
      <ChosenVersion key={shown.number} version={shown} {...source} />
    </div>
  );
}

function ChosenVersion({ version, noun, compare, restore }: Source & { version: VersionView }) {
  const [hunks, setHunks] = useState<Hunk[]>();
  const { number } = version;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each listing gives new versions
  useEffect(() => void compare(number).then(setHunks, report), [version]);
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const row = hunks && scroller.current?.querySelector<HTMLElement>("tr:has(del, ins)");
    if (row) scroller.current?.scrollTo({ top: row.offsetTop - ABOVE_FIRST_CHANGE });
  }, [hunks]);
  if (version.current) return <Empty icon={Check} title={`This is the ${noun} as it is now`} />;
  return (
    <section>
      <div ref={scroller}>{hunks && <Comparison hunks={hunks} left={`Version ${number}`} right="Now" />}</div>
      <Button small icon={RotateCcw} onClick={() => restore(number)}>
        Restore version {number}
      </Button>
    </section>
  );
}
