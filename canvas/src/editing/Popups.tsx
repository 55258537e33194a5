import { useState } from "react";
import { LabelReading } from "../inspector/LabelReading";
import type { PlanEdge } from "../model/plan";
import { edit, request } from "../studio/transport";
import { Button, Field, Notice } from "../ui/controls";
import { below, Dialog, Menu, type Point, Popover } from "../ui/overlays";
import { cardOf, close } from "./actions";
import { connectChoices, findChoices, toolChoices } from "./choices";
import { Picker } from "./Picker";
import { type Popup, useEditing } from "./state";

const HALF_PICKER = 170;
const NO_SUCH_STEP =
  'A condition, switch, loop or merge needs no step of its own: point at a card, and drag its "+\u00a0route".';

export function Popups() {
  const popup = useEditing((state) => state.popup);
  if (!popup) return null;
  if (popup.kind === "delete") return <ConfirmDelete {...popup} />;
  const at = popup.at ?? usualPlace(popup);
  if (popup.kind === "menu") return <Menu at={at} items={popup.items} onClose={close} />;
  return (
    <Popover key={JSON.stringify(popup)} at={at} onClose={close}>
      {popup.kind === "palette" && (
        <Picker label="Search tools" choices={toolChoices(popup)} advice={NO_SUCH_STEP} onClose={close} />
      )}
      {popup.kind === "find" && <Picker label="Find a step" choices={findChoices()} onClose={close} />}
      {popup.kind === "connect" && (
        <Picker
          label={popup.from ? "Connect to" : "Connect from"}
          choices={connectChoices(popup.from)}
          onClose={close}
        />
      )}
      {popup.kind === "label" && (
        <LabelEditor edge={popup.edge} onSet={() => useEditing.getState().popup === popup && close()} />
      )}
    </Popover>
  );
}

/** A label is edited under its card, and all else opens at the top of the canvas. */
function usualPlace(popup: Popup): Point {
  const card =
    popup.kind === "label" && document.querySelector(`.pb-canvas [data-step="${CSS.escape(popup.edge.source)}"]`);
  if (card) return { ...below(card), y: below(card).y + 22 };
  const { left = 0, top = 0, width = 0 } = document.querySelector(".pb-canvas")?.getBoundingClientRect() ?? {};
  return { x: left + width / 2 - HALF_PICKER, y: top + 12 };
}

function LabelEditor({ edge, onSet }: { edge: PlanEdge; onSet: () => void }) {
  const port = cardOf(edge.source)?.ports.find((each) => each.id === edge.rule);
  const [label, setLabel] = useState(`${port?.text ?? ""}${port?.repeat ? ` ×${port.repeat}` : ""}`);
  const [error, setError] = useState<string | null>(null);
  const hint = (
    <>
      Such as <code>billing</code>, <code>contains refund</code>, <code>amount &gt; 10</code> or <code>otherwise</code>.
    </>
  );
  return (
    <form
      className="pb-stack pb-pad pb-label-editor"
      onSubmit={(event) => {
        event.preventDefault();
        request("edit", { edit: { op: "relabel", edge, label } }).then(onSet, (refusal: Error) =>
          setError(refusal.message),
        );
      }}
    >
      <Field label={`Go to ${edge.target} when the output is`} hint={hint}>
        <input
          className="pb-input"
          aria-label="Route label"
          value={label}
          onFocus={(event) => event.target.select()}
          onChange={(event) => {
            setLabel(event.target.value);
            setError(null);
          }}
        />
      </Field>
      {error ? <Notice tone="bad">{error}</Notice> : <LabelReading edge={edge} label={label} />}
      <div className="pb-actions">
        <Button small kind="primary" type="submit">
          Set
        </Button>
      </div>
    </form>
  );
}

function ConfirmDelete({ ids, breaks, closers }: Extract<Popup, { kind: "delete" }>) {
  function remove(close_gap: boolean) {
    close();
    edit({ op: "delete_steps", ids, close_gap });
  }
  return (
    <Dialog title={`Delete ${ids.length > 1 ? `${ids.length} steps` : `#${ids[0]}`}?`} onClose={close}>
      <Notice tone="warn">{breaks.join("\n")}</Notice>
      <div className="pb-actions">
        <Button onClick={close}>Cancel</Button>
        <Button kind="danger" onClick={() => remove(false)}>
          Delete
        </Button>
        {closers.length > 0 && (
          <Button kind="primary" onClick={() => remove(true)}>
            Close the gap: read {closers.map((name) => `#${name}`).join(", ")}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
