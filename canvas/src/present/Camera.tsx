import { useReactFlow, useViewportStore, ViewportPortal } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import { type Box, type Boxes, boundsOf } from "../graph/geometry";
import { ownersOf } from "../model/paths";

const MARGIN = 36;
const GLIDE_MS = 500;
/** Widths: that of a phone, and that on a laptop. */
const [NARROW, USUAL] = [600, 1000];
/** Zooms: the least for titles, and for all at a desk and in a room; that of a close-up; the most for a small plan. */
const ZOOM = { least: 0.44, desk: 0.55, room: 0.95, close: 1.3, most: 1.7 };

interface Props {
  boxes: Boxes;
  /** The steps that the caption is about, and those that they have routed to. */
  active: string[];
  next: string[];
  /** The step that the person has clicked. */
  chosen: string | undefined;
  seenFrom: "desk" | "room";
}

/** Rings the active steps. It shows the whole plan or, if that is too small to read, closes in on them. */
export function Camera({ boxes, active, next, chosen, seenFrom }: Props) {
  const flow = useReactFlow();
  const [width, height] = [useViewportStore((state) => state.width), useViewportStore((state) => state.height)];
  const isFirst = useRef(true);
  const boxesOf = (steps: string[]) => steps.flatMap((step) => boxes.get(step) ?? []);

  const aim = useEffectEvent(() => {
    const all = [...boxes.values()];
    if (!flow.viewportInitialized || !width || !height || !all.length) return;
    const [margin, close] = width < NARROW ? [MARGIN / 2, 1] : [MARGIN, ZOOM.close * Math.max(1, width / USUAL)];
    const fit = (some: Box[]) =>
      Math.min((width - 2 * margin) / boundsOf(some).width, (height - 2 * margin) / boundsOf(some).height);
    // Whoever clicks sits at the screen, and wants the other cards to stay within reach.
    const readable = ZOOM[chosen ? "desk" : seenFrom];
    const near = boxesOf(chosen ? [chosen] : active);
    const choices = near.length ? [all, chosen ? near : [...near, ...boxesOf(next)]] : [];
    // With no step in hand, what an agent did matters more than the cards around it.
    const opened = fit(all) < ZOOM.least ? all.filter((box) => box.well) : [];
    const rest = [near, opened].find((some) => some.length) ?? all;
    const subject = choices.find((some) => fit(some) >= readable) ?? rest;
    const zoom = Math.min(fit(subject), subject === all ? ZOOM.most : close);
    const offset = (from: "x" | "y", size: "width" | "height", room: number) => {
      const [whole, part] = [boundsOf(all), boundsOf(subject)];
      const centred = (bounds: typeof whole) => room / 2 - (bounds[from] + bounds[size] / 2) * zoom;
      if (whole[size] * zoom <= room - 2 * margin) return centred(whole);
      // No room is spent on what lies beyond the plan's edge.
      const [start, end] = [whole[from] * zoom, (whole[from] + whole[size]) * zoom];
      return Math.max(room - margin - end, Math.min(margin - start, centred(part)));
    };
    const isStill = isFirst.current || matchMedia("(prefers-reduced-motion: reduce)").matches;
    isFirst.current = false;
    flow.setViewport(
      { x: offset("x", "width", width), y: offset("y", "height", height), zoom },
      { duration: isStill ? 0 : GLIDE_MS, interpolate: "linear" },
    );
  });
  const subjects = [chosen, ...active, ...next].join(" ");
  // biome-ignore lint/correctness/useExhaustiveDependencies: between these changes, the view is the person's to move
  useEffect(() => aim(), [flow.viewportInitialized, boxes, subjects, width, height]);

  return (
    <ViewportPortal>
      {/* A ring lies behind its card, and before that card's parent. */}
      {active.flatMap((step) =>
        boxesOf([step]).map(({ x, y, width, height }) => (
          <div
            key={step}
            className="pb-spotlight"
            style={{ left: x, top: y, width, height, zIndex: ownersOf(step).length - 1 }}
          />
        )),
      )}
    </ViewportPortal>
  );
}
