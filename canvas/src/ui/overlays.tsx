import { type LucideIcon, X } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { IconButton, stepFocus } from "./controls";

export interface Point {
  x: number;
  y: number;
}

const MARGIN = 8;

export function below(element: Element): Point {
  const box = element.getBoundingClientRect();
  return { x: box.left, y: box.bottom + 4 };
}

/** Floats at a point of the window until Escape, or a press outside it. */
export function Popover({ at, onClose, children }: { at: Point; onClose: () => void; children: ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const opener = document.activeElement as HTMLElement | null;
    element.showPopover();
    element.style.left = `${Math.max(MARGIN, Math.min(at.x, innerWidth - element.offsetWidth - MARGIN))}px`;
    element.style.top = `${Math.max(MARGIN, Math.min(at.y, innerHeight - element.offsetHeight - MARGIN))}px`;
    element.querySelector<HTMLElement>("input, textarea, button")?.focus();
    return () => opener?.focus({ preventScroll: true });
  }, [at.x, at.y]);
  // Light dismissal by the browser would take the release of the drag that opened it for a click outside.
  useLayoutEffect(() => {
    const outside = (event: Event) => ref.current?.contains(event.target as Node) || onClose();
    document.addEventListener("pointerdown", outside, true);
    return () => document.removeEventListener("pointerdown", outside, true);
  }, [onClose]);
  return (
    <div
      ref={ref}
      className="pb-popover"
      popover="manual"
      role="dialog"
      onKeyDown={(event) => event.key === "Escape" && onClose()}
    >
      {children}
    </div>
  );
}

export interface MenuItem {
  label: string;
  icon: LucideIcon;
  act: () => void;
  keys?: string;
  danger?: boolean;
}

export function Menu({ at, items, onClose }: { at: Point; items: MenuItem[]; onClose: () => void }) {
  return (
    <Popover at={at} onClose={onClose}>
      <div className="pb-menu" role="menu" onKeyDown={(event) => stepFocus(event, "ArrowUp", "ArrowDown")}>
        {items.map(({ label, icon: Icon, act, keys, danger }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            data-danger={danger}
            onClick={() => {
              onClose();
              act();
            }}
          >
            <Icon />
            <span className="pb-grow">{label}</span>
            {keys && <kbd aria-hidden>{keys}</kbd>}
          </button>
        ))}
      </div>
    </Popover>
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  width?: number;
  children: ReactNode;
}

export function Dialog({ title, onClose, width = 440, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, .pb-actions > :last-child")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} className="pb-dialog" style={{ width }} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="pb-stack">{children}</div>
    </dialog>
  );
}
