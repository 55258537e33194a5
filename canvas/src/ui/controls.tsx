import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: LucideIcon;
  kind?: "plain" | "primary" | "quiet" | "danger";
  small?: boolean;
}

export function Button({ icon: Icon, kind = "plain", small, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="pb-button" data-kind={kind} data-small={small} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button kind="quiet" data-square aria-label={label} title={label} {...rest} />;
}

export function Field({ label, hint, children }: { label: ReactNode; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="pb-field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label className="pb-field">
        <span className="pb-label">{label}</span>
        {children}
      </label>
      {hint && <span className="pb-hint">{hint}</span>}
    </div>
  );
}

export function Chip({
  tone = "plain",
  icon: Icon,
  children,
  ...rest
}: ComponentProps<"span"> & { tone?: Tone; icon?: LucideIcon }) {
  return (
    <span className="pb-chip" data-tone={tone} {...rest}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

export function Notice({
  tone = "accent",
  children,
  actions,
}: {
  tone?: Tone;
  children: ReactNode;
  actions?: ReactNode;
}) {
  const Icon = tone === "bad" ? CircleAlert : tone === "warn" ? TriangleAlert : Info;
  return (
    <div className="pb-notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="pb-grow pb-prose">{children}</div>
      {actions}
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="pb-empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** Moves the focus among an element's buttons with two arrow keys. */
export function stepFocus(event: KeyboardEvent<HTMLElement>, back: string, forward: string) {
  if (event.key !== back && event.key !== forward) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const next = buttons.indexOf(event.target as HTMLButtonElement) + (event.key === back ? -1 : 1);
  buttons.at(next % buttons.length)?.focus();
}

interface TabsProps {
  label: string;
  tabs: { id: string; label: ReactNode }[];
  current: string | undefined;
  onChoose: (id: string) => void;
}

export function Tabs({ label, tabs, current, onChoose }: TabsProps) {
  return (
    <div
      className="pb-tabs"
      role="tablist"
      aria-label={label}
      onKeyDown={(event) => stepFocus(event, "ArrowLeft", "ArrowRight")}
    >
      {tabs.map((tab) => (
        <button
          key={tab.id}
          type="button"
          role="tab"
          aria-selected={tab.id === current}
          onClick={() => onChoose(tab.id)}
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}

/** Safari ends a composition before it tells of the Enter that chose the word, but gives that key this code. */
const IN_COMPOSITION = 229;

/** Whether an input method takes the key. */
export const isComposing = ({ nativeEvent, keyCode }: KeyboardEvent) =>
  nativeEvent.isComposing || keyCode === IN_COMPOSITION;
