/** Going through a long answer a screenful at a time, as a presenter's remote does. */

import { type RefObject, useEffect, useState } from "react";

/** The rest of a screenful stays in view, so that the reader keeps their place. */
const PAGE = 0.82;

export interface Paging {
  hasMore: boolean;
  /** Gives false at the end in that direction. */
  turn: (direction: 1 | -1) => boolean;
}

/** The pixels of the answer that lie beyond its scrolling box, in that direction. */
function beyond(box: HTMLElement | null, direction: 1 | -1): number {
  const answer = box?.querySelector(".pb-answer");
  if (!box || !answer) return 0;
  if (direction < 0) return box.scrollTop;
  const rest = box.scrollHeight - box.clientHeight - box.scrollTop;
  return Math.min(rest, answer.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom);
}

export function usePaging(box: RefObject<HTMLElement | null>, showsAnswer: boolean): Paging {
  const [hasMore, setHasMore] = useState(false);
  useEffect(() => {
    const [element, listening] = [box.current, new AbortController()];
    if (!element || !showsAnswer) return;
    const measure = () => setHasMore(beyond(element, 1) > 1);
    const observer = new ResizeObserver(measure);
    for (const each of [element, ...element.children]) observer.observe(each);
    element.addEventListener("scroll", measure, { signal: listening.signal });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [box, showsAnswer]);
  return {
    hasMore: hasMore && showsAnswer,
    turn(direction) {
      const canTurn = showsAnswer && beyond(box.current, direction) > 1;
      if (canTurn) box.current?.scrollBy(0, direction * PAGE * box.current.clientHeight);
      return canTurn;
    },
  };
}
