import { useLayoutEffect } from "react";
import { focusCard } from "../editing/actions";
import { Dialog } from "../ui/overlays";
import { isElsewhere, isOnCanvas, isPressed, isTyping, keysOf } from "./keys";
import { SHORTCUTS, type Shortcut } from "./shortcuts";
import { isEditable, selectedStep, useStudio } from "./store";
import { isConnected } from "./transport";

function applies({ keys, act, edits, where }: Shortcut, event: KeyboardEvent): boolean {
  if (!act || !keys.some((each) => isPressed(each, event))) return false;
  if (edits && !isEditable(useStudio.getState())) return false;
  // A menu that has just been chosen from has no use for Undo.
  if (edits && where === "studio" && event.target instanceof HTMLSelectElement) return true;
  return where === "anywhere" || (!isTyping(event) && (where === "studio" || isOnCanvas(event)));
}

export function useShortcuts() {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (!isConnected() || event.isComposing || isElsewhere(event)) return;
      const shortcut = SHORTCUTS.find((each) => applies(each, event));
      if (!shortcut) return;
      // Streamlit has shortcuts of its own, and a field must not take the key as well.
      event.preventDefault();
      event.stopPropagation();
      shortcut.act?.();
    };
    // Last in line, as a field may want Escape for its own list of suggestions.
    const onEscape = (event: KeyboardEvent) => {
      const step = selectedStep(useStudio.getState());
      const isFree = event.key === "Escape" && !event.defaultPrevented && !event.isComposing;
      if (!isFree || !isTyping(event) || isElsewhere(event)) return;
      if (step) focusCard(step);
      else if (event.target instanceof HTMLElement) event.target.blur();
    };
    // The browser has one history for the whole page, and would go on into the field that was typed in before.
    const onBeforeInput = (event: InputEvent) => {
      if (event.inputType.startsWith("history") && event.target !== document.activeElement) event.preventDefault();
    };
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("keydown", onKeyDown, { signal, capture: true });
    document.addEventListener("keydown", onEscape, { signal });
    document.addEventListener("beforeinput", onBeforeInput, { signal, capture: true });
    return () => listening.abort();
  }, []);
}

export function ShortcutList() {
  if (!useStudio((state) => state.showsShortcuts)) return null;
  return (
    <Dialog title="Shortcuts" width={760} onClose={() => useStudio.setState({ showsShortcuts: false })}>
      <div className="pb-shortcuts">
        {[...Map.groupBy(SHORTCUTS, (shortcut) => shortcut.group)].map(([group, shortcuts]) => (
          <section key={group}>
            <h3 className="pb-label">{group}</h3>
            {shortcuts.map(({ label, keys }) => (
              <div key={label} className="pb-row">
                <span className="pb-grow">{label}</span>
                {keys.map((each) => (
                  <kbd key={each}>{keysOf(each)}</kbd>
                ))}
              </div>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
