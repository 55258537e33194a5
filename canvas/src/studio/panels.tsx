/** The sizes of the Studio's panels, which a person drags, and the browser remembers. */

import { type CSSProperties, useRef } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";

const STEP = 40;

/** `grows` is the way in which a panel's splitter moves to enlarge it, and `most` its share of the window. */
const PANELS = {
  side: { label: "Width of the inspector", axis: "x", grows: -1, least: 260, most: 0.7 },
  dock: { label: "Height of the bottom panels", axis: "y", grows: -1, least: 110, most: 0.75 },
  inputs: { label: "Width of the inputs", axis: "x", grows: 1, least: 140, most: 0.5 },
  result: { label: "Height of the result", axis: "y", grows: -1, least: 90, most: 0.8 },
} as const;

type Panel = keyof typeof PANELS;

/** A panel that has none takes its size from studio.css. */
const useSizes = create<Partial<Record<Panel, number>>>()(persist(() => ({}), { name: "planboard.panels" }));

export function useSizeStyles(): CSSProperties {
  const sizes = useSizes();
  return Object.fromEntries(
    Object.entries(PANELS).flatMap(([panel, { axis, most }]) => {
      const size = sizes[panel as Panel];
      return size ? [[`--${panel}`, `min(${size}px, ${100 * most}v${axis === "x" ? "w" : "h"})`]] : [];
    }),
  );
}

/** Lies on an edge of its panel, which is its parent. A double click gives the panel its usual size. */
export function Splitter({ panel }: { panel: Panel }) {
  const { label, axis, grows, least, most } = PANELS[panel];
  const size = useSizes((sizes) => sizes[panel]);
  const line = useRef<HTMLHRElement>(null);
  const resize = (by: (box: DOMRect) => number) => {
    const box = line.current?.parentElement?.getBoundingClientRect();
    if (!box) return;
    const [now, room] = axis === "x" ? [box.width, innerWidth] : [box.height, innerHeight];
    useSizes.setState({ [panel]: Math.round(Math.max(least, Math.min(now + grows * by(box), most * room))) });
  };
  const keys = axis === "x" ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  return (
    <hr
      ref={line}
      className="pb-splitter"
      data-splits={panel}
      aria-label={label}
      aria-orientation={axis === "x" ? "vertical" : "horizontal"}
      aria-valuenow={size}
      tabIndex={0}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) =>
        currentTarget.hasPointerCapture(pointerId) &&
        resize((box) => (axis === "y" ? clientY - box.top : clientX - (grows > 0 ? box.right : box.left)))
      }
      onDoubleClick={() => useSizes.setState({ [panel]: undefined })}
      onKeyDown={({ key }) => keys.includes(key) && resize(() => (key === keys[0] ? -STEP : STEP))}
    />
  );
}
