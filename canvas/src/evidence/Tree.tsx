/** An object as a tree that folds, and a list of records as a table. A click on a field copies its reference. */

import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useMemo, useState } from "react";
import { FileCard } from "../files/FileView";
import { isFile } from "../files/model";
import { asText, count } from "../model/format";
import type { Json, Mapping } from "../model/json";
import { Button } from "../ui/controls";
import { useCopy } from "./CopyButton";
import { columnsOf, partOf } from "./fields";
import { isMessages, Messages } from "./Messages";
import "./tree.css";

const ROWS_AT_FIRST = 50;
const LONGEST_TEXT = 400;
/** A branch starts open if it is this near the top, and has few enough neighbours. */
const OPEN = { depth: 2, among: 12 };

const Copying = createContext<(reference: string) => void>(() => {});

type Branch = Json[] | Mapping;
interface Place {
  reference: string | null;
  depth: number;
}

export const isBranch = (value: Json): value is Branch =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0 && !isFile(value);

/** `reference` is how a plan refers to the whole value, such as `#E1`. */
export function Tree({ value, reference }: { value: Branch; reference: string | null }) {
  const [copied, copy] = useCopy();
  return (
    <div className="pb-tree">
      <Copying value={copy}>
        <Parts value={value} reference={reference} depth={1} />
      </Copying>
      {copied && <output>Copied {copied}</output>}
    </div>
  );
}

function Parts({ value, reference, depth }: Place & { value: Branch }) {
  const [shown, setShown] = useState(ROWS_AT_FIRST);
  const columns = useMemo(() => Array.isArray(value) && !value.some(isFile) && columnsOf(value), [value]);
  if (Array.isArray(value) && isMessages(value)) return <Messages messages={value} />;
  const entries: [string | number, Json][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return (
    <>
      {columns ? (
        <Table records={entries.slice(0, shown).map(([, record]) => record as Mapping)} {...{ columns, reference }} />
      ) : (
        entries
          .slice(0, shown)
          .map(([key, part]) => (
            <Row
              key={key}
              name={key}
              value={part}
              reference={partOf(reference, key)}
              depth={entries.length > OPEN.among ? OPEN.depth + 1 : depth}
            />
          ))
      )}
      {entries.length > shown && (
        <Button small kind="quiet" onClick={() => setShown(shown * 4)}>
          Show more ({(entries.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}

function Row({ name, value, reference, depth }: Place & { name?: string | number; value: Json }) {
  const [isOpen, setOpen] = useState(depth <= OPEN.depth);
  const label = name !== undefined && (
    <Field reference={reference}>
      <b>{name}</b>
    </Field>
  );
  if (!isBranch(value)) {
    return (
      <div className="pb-leaf">
        {label} <Leaf value={value} />
      </div>
    );
  }
  const size = Array.isArray(value) ? count(value.length, "item") : count(Object.keys(value).length, "field");
  return (
    <div className="pb-branch">
      {label}{" "}
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight />
        {size}
      </button>
      {isOpen && (
        <div>
          <Parts value={value} reference={reference} depth={depth + 1} />
        </div>
      )}
    </div>
  );
}

function Table({ records, columns, reference }: { records: Mapping[]; columns: string[]; reference: string | null }) {
  const cell = (record: Mapping, row: number, column: string) => {
    const [value, own] = [record[column] ?? null, partOf(partOf(reference, row), column)];
    if (!Object.hasOwn(record, column)) return null;
    if (isBranch(value)) return <Row value={value} reference={own} depth={OPEN.depth + 1} />;
    return <Leaf value={value} reference={own} />;
  };
  return (
    <div className="pb-wide">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {records.map((record, row) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: rows never move
            <tr key={row}>
              {columns.map((column) => (
                <td key={column}>{cell(record, row, column)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Leaf({ value, reference = null }: { value: Json; reference?: string | null }) {
  const [isWhole, setWhole] = useState(false);
  if (isFile(value)) return <FileCard file={value} />;
  const text = asText(value) || '""';
  const isCut = !isWhole && text.length > LONGEST_TEXT;
  return (
    <span data-type={typeof value}>
      <Field reference={reference}>{isCut ? text.slice(0, LONGEST_TEXT) : text}</Field>
      {isCut && (
        <button type="button" aria-expanded={false} onClick={() => setWhole(true)}>
          … {count(text.length - LONGEST_TEXT, "more character")}
        </button>
      )}
    </span>
  );
}

function Field({ reference, children }: { reference: string | null; children: ReactNode }) {
  const copy = use(Copying);
  if (reference === null) return children;
  return (
    <button type="button" data-reference={reference} title={`Copy ${reference}`} onClick={() => copy(reference)}>
      {children}
    </button>
  );
}
