import { useEffect, useReducer, useState } from "react";
import { asSeen, type Seen, shownPlan } from "../studio/seen";
import { toast, useStudio } from "../studio/store";
import { Behind } from "../studio/transport";

const PAUSE_MS = 450;

const planNow = (plan: Seen = shownPlan()) => ({ plan, opened: useStudio.getState().opened });

interface DraftOptions {
  /** Also saves at each pause in the typing. */
  live?: boolean;
  /** The saved text may be spelled otherwise, so what was typed stays until the focus leaves. */
  respelled?: boolean;
  /** Under this name, refused text outlasts its field, until the page is left. */
  keptAs?: string;
  /** All the typing is one edit: it is sent when the field or the page goes away, and not when the focus leaves. */
  whole?: boolean;
  /** Each text adds something. The field is emptied as it is sent, so that the next can be typed at once. */
  adds?: boolean;
}

export type Draft = ReturnType<typeof createDraft>;

const kept = new Map<string, Draft>();

/**
 * Text on its way to the server. What is typed wins over `saved` until the server has confirmed exactly that, and
 * it is sent when the focus leaves, before a press elsewhere acts, and when its field goes away.
 */
export function useDraft(saved: string, save: (text: string) => Promise<unknown>, options: DraftOptions = {}) {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const field = { saved, save, redraw, ...options };
  const [draft] = useState(() => kept.get(options.keptAs ?? "") ?? createDraft(field));
  draft.bind(field);
  if (options.keptAs) kept.set(options.keptAs, draft);
  useEffect(draft.attend, []);
  return draft;
}

interface Field extends DraftOptions {
  saved: string;
  save: (text: string) => Promise<unknown>;
  redraw: () => void;
}

function createDraft(field: Field) {
  const redraw = () => field.redraw();
  /** The saved text that the typing has grown from, and the same if all that is on its way is taken. */
  let taken = field.saved;
  let over = taken;
  let typed: string | null = null;
  let sent: string | null = null;
  let error: string | null = null;
  /** The plan that the typing began in. A change that has come since must not be overwritten unseen. */
  let seen: ReturnType<typeof planNow> | null = null;
  let saving: Promise<unknown> | undefined;
  let waiting = 0;
  let typing = false;
  let shown = true;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isSaved = () => typed === null || (typed === sent && waiting === 0);

  function release() {
    typed = sent = error = seen = null;
    redraw();
  }

  async function flush() {
    clearTimeout(timer);
    const text = typed;
    if (text === null) return;
    if (text !== sent && (waiting > 0 || sent !== null || text !== field.saved)) {
      sent = text;
      error = null;
      waiting++;
      try {
        if (seen && seen.opened !== planNow().opened) throw new Error("It was typed in the plan that was open before.");
        saving = asSeen(seen?.plan ?? shownPlan(), () => field.save(text));
        over = text;
        if (field.adds) {
          typed = sent = null;
          redraw();
        }
        await saving;
        taken = text;
        seen &&= planNow();
      } catch (refusal) {
        if (over === text) over = taken;
        if (refusal instanceof Behind) seen &&= planNow();
        if (field.adds) typed ??= text;
        if (typed === text) [sent, error] = [null, (refusal as Error).message];
        if (!shown || (field.adds && typed !== text))
          toast(`Not saved${field.keptAs ? "" : `: ${text.slice(0, 80)}`}. ${(refusal as Error).message}`, "bad");
        return redraw();
      } finally {
        waiting--;
      }
    }
    if ((typed ?? text) === text && waiting === 0 && !(typing && field.respelled)) release();
    else redraw();
  }

  function leave() {
    typing = false;
    return flush();
  }

  return {
    get text() {
      return typed ?? field.saved;
    },
    get isTyped() {
      return typed !== null;
    },
    get isSaved() {
      return isSaved();
    },
    get isWhole() {
      return Boolean(field.whole);
    },
    get over() {
      return over;
    },
    bind(latest: Field) {
      field = latest;
    },
    get error() {
      return error;
    },
    change(text: string) {
      if (typed === null) over = taken = field.saved;
      seen ??= planNow();
      typed = text;
      typing = true;
      clearTimeout(timer);
      if (field.live) timer = setTimeout(flush, PAUSE_MS);
      redraw();
    },
    leave,
    /** Sends what is typed, and says whether it was taken. */
    async settle() {
      await leave();
      await saving?.catch(() => {});
      return error === null;
    },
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
      const beforePress = (event: Event) =>
        field.whole || document.activeElement?.contains(event.target as Node) || flush();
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
