import { useEffect, useEffectEvent, useRef } from "react";
import { LARGE } from "../evidence/Whole";
import { withLineFeeds } from "../ui/lineEnds";

/**
 * Keeps a large text that is pasted out of the text area, whose layout would take seconds and a gigabyte.
 * `onText` gets what the area would hold. The ref goes on an element around it.
 */
export function useLargePaste(onText: (text: string) => void) {
  const around = useRef<HTMLDivElement>(null);
  const take = useEffectEvent((event: InputEvent) => {
    const { target, data } = event;
    if (!(target instanceof HTMLTextAreaElement) || !data || data.length <= LARGE) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = target;
    onText(value.slice(0, selectionStart) + withLineFeeds(data) + value.slice(selectionEnd));
  });
  useEffect(() => {
    const element = around.current;
    element?.addEventListener("beforeinput", take);
    return () => element?.removeEventListener("beforeinput", take);
  }, []);
  return around;
}
