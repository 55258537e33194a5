import { useEffect, useReducer, useRef, useState } from "react";
import { part, toast, useStudio } from "../studio/store";
import { serverToken } from "../studio/transport";

const PAUSE_MS = 450;

const planNow = () => ({ ...part("text"), server: serverToken(), opened: useStudio.getState().opened });
type Seen = ReturnType<typeof planNow>;

/** For each field with typing in it, the plan that the person saw there. */
const typedOver = new Map<object, Seen>();

/** A change made over a plan that has since been replaced from disk must not overwrite that unseen. */
export function seenEpoch() {
  const seen = [...typedOver.values(), planNow()];
  // A new server knows nothing of the old one's epochs, so it is given the text.
  return seen.find(({ server }) => server !== serverToken())?.text ?? Math.min(...seen.map(({ epoch }) => epoch));
}

export interface DraftOptions {
  /** Also saves at each pause in the typing. */
  live?: boolean;
  /** The saved text may be spelled otherwise, so what was typed stays until the focus leaves. */
  respelled?: boolean;
}

export type Draft = ReturnType<typeof useDraft>;

/**
 * Text on its way to the server. What is typed wins over `saved` until the server has confirmed exactly that, and
 * it is sent when the focus leaves, before a press elsewhere acts, and when its field goes away.
 */
export function useDraft(saved: string, save: (text: string) => Promise<unknown>, options: DraftOptions = {}) {
  const latest = useRef({ saved, save, ...options });
  latest.current = { saved, save, ...options };
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [draft] = useState(() => createDraft(latest, redraw));
  useEffect(draft.attend, []);
  return draft;
}

function createDraft(
  latest: { current: DraftOptions & { saved: string; save: (text: string) => Promise<unknown> } },
  redraw: () => void,
) {
  let typed: string | null = null;
  let sent: string | null = null;
  let error: string | null = null;
  let seen: Seen | null = null;
  let waiting = 0;
  let typing = false;
  let shown = true;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isSaved = () => typed === null || (typed === sent && waiting === 0);

  function release() {
    typed = sent = error = seen = null;
    typedOver.delete(latest);
    redraw();
  }

  async function flush() {
    clearTimeout(timer);
    const text = typed;
    if (text === null) return;
    if (text !== sent && (waiting > 0 || sent !== null || text !== latest.current.saved)) {
      sent = text;
      error = null;
      waiting++;
      if (seen) typedOver.set(latest, seen);
      try {
        if (seen && seen.opened !== planNow().opened) throw new Error("It was typed in the plan that was open before.");
        await latest.current.save(text);
        seen &&= planNow();
        if (seen) typedOver.set(latest, seen);
      } catch (refusal) {
        typedOver.delete(latest);
        if (typed === text) [sent, error] = [null, (refusal as Error).message];
        if (!shown) toast(`Not saved: ${text.slice(0, 80)}. ${(refusal as Error).message}`, "bad");
        return redraw();
      } finally {
        waiting--;
      }
    }
    if (typed === text && waiting === 0 && !(typing && latest.current.respelled)) release();
    else redraw();
  }

  function leave() {
    typing = false;
    return flush();
  }

  return {
    get text() {
      return typed ?? latest.current.saved;
    },
    get isTyped() {
      return typed !== null;
    },
    get isSaved() {
      return isSaved();
    },
    get error() {
      return error;
    },
    change(text: string) {
      seen ??= planNow();
      typedOver.set(latest, seen);
      typed = text;
      typing = true;
      clearTimeout(timer);
      if (latest.current.live) timer = setTimeout(flush, PAUSE_MS);
      redraw();
    },
    leave,
    discard() {
      clearTimeout(timer);
      release();
    },
    attend() {
      shown = true;
      const onSaveKey = (event: KeyboardEvent) => {
        if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
        event.preventDefault();
        flush();
      };
      // The canvas keeps the focus from moving when it is pressed, so a blur alone would come too late.
      const beforePress = (event: Event) => document.activeElement?.contains(event.target as Node) || flush();
      const beforeUnload = (event: Event) => {
        if (!isSaved()) event.preventDefault();
        flush();
      };
      const listening = new AbortController();
      const first = { capture: true, signal: listening.signal };
      addEventListener("keydown", onSaveKey, first);
      addEventListener("pointerdown", beforePress, first);
      addEventListener("popstate", flush, first);
      addEventListener("beforeunload", beforeUnload, first);
      return () => {
        shown = false;
        listening.abort();
        leave();
      };
    },
  };
}
