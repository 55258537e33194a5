/** A tool file's text as it is typed. The server keeps it as a draft, and answers with what it makes of it. */

import { useCallback, useEffect, useRef, useState } from "react";
import type { ToolFileView, ToolText } from "../model/generated";
import { usePart, useStudio } from "../studio/store";
import { request } from "../studio/transport";

const PAUSE_MS = 400;

/** What the server has yet to confirm outlasts a reload here. So does a key, which its drafts leave out. */
const stashOf = (name: string) => `planboard.tool.${name}`;

export function useToolFile(name: string) {
  const [typed, setTyped] = useState<ToolText>();
  const [checked, setChecked] = useState<{ text: string; view: ToolFileView }>();
  const [error, setError] = useState<string>();
  const latest = useRef<ToolText>(undefined);
  const [stamp, opened] = [usePart("tool_files"), useStudio((state) => state.opened)];

  const set = useCallback(
    (next: ToolText) => {
      latest.current = next;
      setTyped(next);
      sessionStorage.setItem(stashOf(name), JSON.stringify(next));
    },
    [name],
  );

  const check = useCallback(async () => {
    const sent = latest.current;
    if (!sent) return;
    const view = await request("type_tool", { name, ...sent });
    if (latest.current !== sent) return;
    const isUntouched = view.saved !== null && !view.conflict && view.revision !== sent.base;
    if (isUntouched) set({ text: view.saved ?? "", base: view.revision });
    const holdsKey = view.problems.some(({ severity }) => severity === "warning");
    if (isUntouched || sent.text === view.saved || !holdsKey) sessionStorage.removeItem(stashOf(name));
    setChecked({ text: sent.text, view });
    setError(undefined);
  }, [name, set]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new session of the server has lost the request
  useEffect(() => {
    if (latest.current) return;
    request("open_tool", { name })
      .then((found) => {
        latest.current ??= JSON.parse(sessionStorage.getItem(stashOf(name)) ?? "null") ?? found;
        setTyped(latest.current);
        return check();
      })
      .catch((refusal: Error) => setError(refusal.message));
  }, [name, check, opened]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: the check depends on the text and on the files on disk
  useEffect(() => {
    const timer = setTimeout(() => check().catch((refusal: Error) => setError(refusal.message)), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [check, typed, stamp, opened]);

  useEffect(() => () => void (sessionStorage.getItem(stashOf(name)) && check().catch(() => {})), [name, check]);

  /** Before the file takes another name, under which the server has its draft. */
  const moveTo = (to: string) => {
    const stashed = sessionStorage.getItem(stashOf(name));
    if (stashed) sessionStorage.setItem(stashOf(to), stashed);
    sessionStorage.removeItem(stashOf(name));
    latest.current = undefined;
  };

  const type = (text: string) => latest.current && set({ ...latest.current, text });
  return { typed, view: checked?.view, checkedText: checked?.text, error, latest, set, type, check, moveTo };
}
