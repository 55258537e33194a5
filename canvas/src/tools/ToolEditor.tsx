/** The editor of one file in tools/, in the Studio's dialog and on the Tools page. */

import type { EditorView } from "@codemirror/view";
import { Pencil, Save, Trash2, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { CodeProblem } from "../model/generated";
import { isPressed, keysOf } from "../studio/keys";
import { usePart } from "../studio/store";
import { type Fields, request } from "../studio/transport";
import { Button, Chip, IconButton, Notice, Tabs } from "../ui/controls";
import { Comparison } from "../versions/Comparison";
import { Versions } from "../versions/VersionsPanel";
import { goToLine, ToolCode } from "./ToolCode";
import { LineButton, TryTool } from "./TryTool";
import { Uses } from "./Uses";
import { useToolFile } from "./useToolFile";
import "./tools.css";

const TABS = [
  { id: "code", label: "Code" },
  { id: "versions", label: "Versions" },
];

/** A change that waits for the person's word. */
interface Question {
  title: string;
  reasons: string[];
  label: string;
  act: () => Promise<void>;
  /** A way to go on that breaks less. */
  better?: { label: string; act: () => Promise<void> };
}

interface Props {
  name: string;
  /** The tool to begin at. */
  tool?: string;
  onRenamed?: (name: string) => void;
  onUnsaved?: (isUnsaved: boolean) => void;
}

export function ToolEditor({ name, tool, onRenamed, onUnsaved }: Props) {
  const file = useToolFile(name);
  const { typed, view } = file;
  const stamp = usePart("tool_files");
  const editor = useRef<EditorView>(null);
  const [tab, setTab] = useState("code");
  const [question, ask] = useState<Question>();
  const [refusal, setRefusal] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  const [newName, setNewName] = useState<string>();
  /** What running a text has shown, which reading it cannot. */
  const [ran, setRan] = useState<{ text: string; errors: CodeProblem[] }>();

  const text = typed?.text;
  const isUnsaved = Boolean(view) && text !== view?.saved;
  const isDeleted = view?.saved === null;
  const problems = useMemo(() => {
    const read = view?.problems ?? [];
    const errors = ran && ran.text === text ? ran.errors : [];
    const isNew = ({ line }: CodeProblem) => !read.some((each) => each.line === line && each.severity === "error");
    return [...errors.filter(isNew), ...read];
  }, [view, ran, text]);
  useEffect(() => onUnsaved?.(isUnsaved && !isDeleted), [onUnsaved, isUnsaved, isDeleted]);

  const isOpen = Boolean(typed && view);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only as the file opens
  useEffect(() => {
    const lines = text?.split("\n") ?? [];
    const at = lines.findIndex((line) => tool && line.replace(/^async /, "").startsWith(`def ${tool}(`));
    if (isOpen && tool) goToLine(editor.current, at + 1);
  }, [isOpen]);

  if (!typed || !view) {
    return (
      <div className="pb-tool-editor pb-pad">
        {file.error ? <Notice tone="bad">{file.error}</Notice> : <p className="pb-hint">Opening tools/{name}…</p>}
      </div>
    );
  }

  const act = async (work: () => Promise<void>) => {
    ask(undefined);
    setRefusal(undefined);
    setBusy(true);
    await work().catch((error: Error) => setRefusal(error.message));
    await file.check().catch(() => {});
    setBusy(false);
  };

  const save = async (fields: Partial<Fields<"save_tool">> = {}) => {
    const sent = { name, ...(file.latest.current ?? typed), ...(isDeleted && { base: view.revision }), ...fields };
    const { errors, breaks, revision, renames } = await request("save_tool", sent);
    setRan({ text: sent.text, errors });
    // More may have been typed while the text was checked.
    const saved = (base: string) => file.set({ text: file.latest.current?.text ?? sent.text, base });
    if (revision) return saved(revision);
    const names = Object.values(renames).join(", ");
    async function follow() {
      const reply = await request("save_renamed_tool", { name, text: sent.text, base: sent.base });
      if (reply.revision) saved(reply.revision);
      if (reply.breaks.length) setRefusal(reply.breaks.join(" "));
    }
    ask({
      title: errors.length ? "Not saved, as the file has an error. Runs use the saved file." : "Not saved yet.",
      reasons: breaks,
      label: "Save anyway",
      act: () => save({ ...fields, anyway: true }),
      better: names ? { label: `Save, and use ${names} in the plans`, act: follow } : undefined,
    });
  };

  const discard = async () => {
    await request("discard_tool_text", { name, text: typed.text });
    file.set({ text: view.saved ?? "", base: view.revision });
  };

  const restore = (number: number) =>
    act(async () => {
      const version = await request("tool_version", { name, number });
      if (isUnsaved && !isDeleted) await discard();
      file.set({ text: version, base: view.revision });
      setTab("code");
      await save({ reason: "restored" });
    });

  const remove = async () => {
    const fields = { name, base: view.revision };
    ask({
      title: `Delete tools/${name}? Its versions are kept.`,
      reasons: await request("delete_tool", fields),
      label: "Delete",
      act: async () => void (await request("delete_tool", { ...fields, anyway: true })),
    });
  };

  const rename = async (to: string, anyway = false) => {
    await file.check();
    const { name: now, breaks } = await request("rename_tool", { name, to, anyway });
    setNewName(undefined);
    if (breaks.length) {
      ask({ title: "Not renamed yet.", reasons: breaks, label: "Rename anyway", act: () => rename(to, true) });
    } else if (now !== name) {
      file.moveTo(now);
      onRenamed?.(now);
    }
  };

  const showLine = (line: number) => goToLine(editor.current, line);
  const canSave = isUnsaved && !isBusy && !view.conflict;
  const isBroken = !isUnsaved && view.problems.some(({ severity }) => severity === "error");
  return (
    <section
      className="pb-tool-editor"
      aria-label={`tools/${name}`}
      data-own-keys
      onKeyDown={(event) => {
        if (!isPressed("Mod+S", event.nativeEvent)) return;
        event.preventDefault();
        if (canSave) act(save);
      }}
    >
      <header className="pb-row">
        {newName === undefined ? (
          <>
            <b className="pb-mono pb-clip">tools/{name}</b>
            {!isDeleted && <IconButton small icon={Pencil} label="Rename the file" onClick={() => setNewName(name)} />}
          </>
        ) : (
          <form
            className="pb-row"
            onSubmit={(event) => {
              event.preventDefault();
              act(() => rename(newName));
            }}
          >
            <input
              // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that was pressed
              autoFocus
              className="pb-input"
              aria-label="File name"
              value={newName}
              onChange={(event) => setNewName(event.target.value)}
            />
            <Button small type="submit" disabled={isBusy}>
              Rename
            </Button>
            <Button small kind="quiet" onClick={() => setNewName(undefined)}>
              Cancel
            </Button>
          </form>
        )}
        <Chip role="status" tone={isUnsaved ? "warn" : isBroken ? "bad" : "good"}>
          {isBusy
            ? "Checking…"
            : isDeleted
              ? "Deleted"
              : isUnsaved
                ? "Not saved"
                : isBroken
                  ? "Saved with errors"
                  : "Saved"}
        </Chip>
        <span className="pb-grow" />
        <Tabs label="The file" tabs={TABS} current={tab} onChoose={setTab} />
        {!isDeleted && (
          <>
            <IconButton
              icon={Undo2}
              label="Discard the changes"
              disabled={!isUnsaved || isBusy}
              onClick={() => act(discard)}
            />
            <IconButton icon={Trash2} label="Delete the file" disabled={isBusy} onClick={() => act(remove)} />
          </>
        )}
        <Button kind="primary" icon={Save} title={keysOf("Mod+S")} disabled={!canSave} onClick={() => act(save)}>
          {isDeleted ? "Bring it back" : "Save"}
        </Button>
      </header>
      <div className="pb-tool-notices pb-stack">
        {view.conflict ? (
          <>
            <Asking title="The file has been changed elsewhere. The text that you do not choose is kept as a version.">
              <Button small disabled={isBusy} onClick={() => act(discard)}>
                Take the file's
              </Button>
              <Button
                small
                disabled={isBusy}
                onClick={() => {
                  file.set({ text: typed.text, base: view.revision });
                  act(() => save({ reason: "chosen" }));
                }}
              >
                Save mine
              </Button>
            </Asking>
            <div className="pb-conflict">
              <Comparison hunks={view.conflict} left="The file" right="Mine" />
            </div>
          </>
        ) : (
          (refusal ?? file.error) && <Notice tone="bad">{refusal ?? file.error}</Notice>
        )}
        {question && (
          <Asking title={question.title} reasons={question.reasons}>
            <Button small onClick={() => ask(undefined)}>
              Cancel
            </Button>
            <Button small kind="danger" onClick={() => act(question.act)}>
              {question.label}
            </Button>
            {question.better && (
              <Button small kind="primary" onClick={() => question.better && act(question.better.act)}>
                {question.better.label}
              </Button>
            )}
          </Asking>
        )}
      </div>
      <div className="pb-tool-body" hidden={tab !== "code"}>
        <div className="pb-tool-code">
          <ToolCode
            text={typed.text}
            problems={file.checkedText === typed.text ? problems : null}
            viewRef={editor}
            onChange={(changed) => {
              file.type(changed);
              ask(undefined);
            }}
          />
          <ul aria-label="Problems in the code">
            {problems.map(({ line, message, severity }) => (
              <li key={`${line} ${message}`} className="pb-row" data-tone={severity === "error" ? "bad" : "warn"}>
                <span className="pb-grow pb-prose">{message}</span>
                <LineButton line={line} onLine={showLine} />
              </li>
            ))}
          </ul>
        </div>
        <aside className="pb-stack">
          <h3 className="pb-label">Try {view.tools.length === 1 ? view.tools[0]?.name : "a tool"}</h3>
          <TryTool
            name={name}
            text={typed.text}
            tools={view.tools}
            first={tool}
            onLine={showLine}
            onOutcome={(error, tried) => setRan({ text: tried, errors: error?.line ? [error] : [] })}
          />
          <Uses name={name} />
        </aside>
      </div>
      {tab === "versions" && (
        <Versions
          noun="file"
          stamp={stamp}
          list={(most) => request("tool_versions", { name, most })}
          compare={(number) => request("compare_tool_version", { name, number })}
          restore={restore}
        >
          Each save is kept as a version that you can compare and restore.
        </Versions>
      )}
    </section>
  );
}

function Asking({ title, reasons = [], children }: { title: string; reasons?: string[]; children: ReactNode }) {
  return (
    <Notice tone="warn" actions={children}>
      <b>{title}</b>
      <div className="pb-tool-reasons">{reasons.join("\n")}</div>
    </Notice>
  );
}
