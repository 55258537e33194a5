import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { type Box, type Boxes, boundsOf } from "./geometry";

const PADDING = 36;
/** Room for the tools that float in the corners. */
const TOOLS = 56;
const GLIDE_MS = 250;
/** Below this cards cannot be told apart, so a large plan opens at its start instead of whole. */
const LEAST_READABLE_ZOOM = 0.32;
const CLOSE_UP_ZOOM = 0.8;
const OPENED_ZOOM = 0.5;
const GLIDE = { duration: GLIDE_MS, interpolate: "linear" } as const;

export const FIT = { padding: { x: `${PADDING}px`, y: `${TOOLS}px` }, maxZoom: 1, duration: GLIDE_MS } as const;

export interface Revealed {
  step: string;
  /** Whether to zoom in until the card can be read. */
  closeUp?: boolean;
}

interface Subject {
  boxes: Boxes;
  /** Then a change of the boxes leaves the view alone, or a card would jump from where it was dropped. */
  isPlacedByHand: boolean;
  revealed: Revealed | null;
  running: string | undefined;
  /** The parent that the person has just opened. */
  opened: Revealed | null;
}

/**
 * Keeps the plan, or else its `running` step, in view until the person takes over, and pans to `revealed`.
 * Set the ref that it gives when the person takes over.
 */
export function useFraming(
  frame: RefObject<HTMLElement | null>,
  { boxes, isPlacedByHand, revealed, running, opened }: Subject,
) {
  const flow = useReactFlow();
  const isTakenOver = useRef(false);

  // While an open parent runs, its last card is the one that has just appeared.
  const newest = running && [...boxes.keys()].findLast((name) => name.startsWith(`${running}/`));

  const frameAll = useEffectEvent((isChange = false) => {
    const size = frame.current?.getBoundingClientRect();
    const all = [...boxes.values()];
    if (isTakenOver.current || !size?.width || !all.length) return;
    const whole = boundsOf(all);
    const [width, height] = [size.width - 2 * PADDING, size.height - 2 * TOOLS];
    const zoom = Math.max(LEAST_READABLE_ZOOM, Math.min(1, width / whole.width, height / whole.height));
    // A plan that has only just been begun needs room to grow.
    const spare = all.length > 2 ? Math.max(0, width - whole.width * zoom) : 0;
    const x = PADDING + spare / 2 - whole.x * zoom;
    const first = all.find((box) => box.x === whole.x);
    const middle = first && whole.height * zoom > size.height ? first.y + first.height / 2 : whole.y + whole.height / 2;
    const last = newest ? boxes.get(newest) : undefined;
    // Once the whole is too small to read, the view stays with the newest card.
    if (last && zoom < OPENED_ZOOM) {
      const close = Math.max(zoom, Math.min(CLOSE_UP_ZOOM, width / whole.width), OPENED_ZOOM);
      const across = whole.width * close <= size.width ? whole.x + whole.width / 2 : last.x + last.width / 2;
      flow.setCenter(across, last.y, { zoom: close, ...GLIDE });
    } else flow.setViewport({ x, y: size.height / 2 - middle * zoom, zoom }, last && isChange ? GLIDE : undefined);
  });

  const bringIntoView = useEffectEvent(({ step, closeUp }: Revealed, takesOver: boolean) => {
    const [size, box] = [frame.current?.getBoundingClientRect(), boxes.get(step)];
    if (!size || !box) return;
    const { x, y, zoom } = flow.getViewport();
    const wanted = closeUp ? Math.max(zoom, CLOSE_UP_ZOOM) : zoom;
    if (wanted === zoom && isInside(box, -x / zoom, -y / zoom, size.width / zoom, size.height / zoom)) return;
    isTakenOver.current ||= takesOver;
    flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom: wanted, ...GLIDE });
  });

  /** It takes in the parents around it too, while they can be read. */
  const showWhole = useEffectEvent(({ step }: Revealed) => {
    const size = frame.current?.getBoundingClientRect();
    const ids = step.split("/");
    const nest = ids.flatMap((_, depth) => boxes.get(ids.slice(0, depth + 1).join("/")) ?? []);
    if (!size) return;
    const fitting = (box: Box) =>
      Math.min((size.width - 2 * PADDING) / box.width, (size.height - 2 * TOOLS) / box.height);
    const box = nest.find((each) => fitting(each) >= OPENED_ZOOM) ?? nest.at(-1);
    if (!box) return;
    const { x, y, zoom } = flow.getViewport();
    const wanted = Math.min(Math.max(zoom, OPENED_ZOOM), fitting(box));
    if (wanted <= zoom && isInside(box, -x / zoom, -y / zoom, size.width / zoom, size.height / zoom)) return;
    flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom: wanted, ...GLIDE });
  });

  useEffect(() => {
    const timer = opened ? setTimeout(() => showWhole(opened), 50) : undefined;
    return () => clearTimeout(timer);
  }, [opened]);

  useEffect(() => {
    if (!frame.current || !flow.viewportInitialized) return;
    const observer = new ResizeObserver(() => frameAll());
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame, flow.viewportInitialized]);

  const isGrowing = useEffectEvent(() => Boolean(newest));
  useLayoutEffect(() => {
    if (boxes.size && (!isPlacedByHand || isGrowing()) && flow.viewportInitialized) frameAll(true);
  }, [boxes, isPlacedByHand, flow.viewportInitialized]);

  useEffect(() => {
    // After the frame in which a new card may have been framed along with the rest.
    const timer = revealed ? setTimeout(() => bringIntoView(revealed, true), 50) : undefined;
    return () => clearTimeout(timer);
  }, [revealed]);

  useEffect(() => {
    if (running && !isTakenOver.current) bringIntoView({ step: running }, false);
  }, [running]);

  return isTakenOver;
}

function isInside(box: Box, x: number, y: number, width: number, height: number): boolean {
  return box.x >= x && box.y >= y && box.x + box.width <= x + width && box.y + box.height <= y + height;
}
