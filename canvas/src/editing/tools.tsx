/** The controls that editing adds to cards, edges and the canvas. */

import { Handle, Panel, Position } from "@xyflow/react";
import { Keyboard, LayoutGrid, Plus, Search } from "lucide-react";
import type { PlanEdge } from "../model/plan";
import { isEditable, useStudio } from "../studio/store";
import { Button, IconButton } from "../ui/controls";
import { below } from "../ui/overlays";
import { open, tidy } from "./actions";
import { edgeActions, pointOf } from "./gestures";

const NEW_PORTS = [
  { port: "error", words: "on error", title: "Drag to what runs if this step fails, or click to add that step" },
  { port: "route", words: "route", title: "Drag to what runs next, or click to add that step" },
] as const;

export function NewPorts({ step }: { step: string }) {
  return (
    <div className="pb-new-ports">
      {NEW_PORTS.map(({ port, words, title }) => (
        <Handle
          key={port}
          type="source"
          id={`new-${port}`}
          position={Position.Right}
          title={title}
          data-new-port={port}
          onClick={(event) => open({ kind: "palette", at: pointOf(event), from: { source: step, port } })}
        >
          + {words}
        </Handle>
      ))}
    </div>
  );
}

export function EdgeTools({ edge }: { edge: PlanEdge }) {
  return (
    <div className="pb-float pb-edge-tools nopan">
      {edgeActions(edge).map(({ label, icon, act }) => (
        <IconButton key={label} small label={label} icon={icon} onClick={act} />
      ))}
    </div>
  );
}

export function GroupTools({ step }: { step: string }) {
  return (
    <button
      type="button"
      className="pb-unfold pb-add-inside"
      aria-label={`Add a step in ${step}`}
      onClick={(event) => open({ kind: "palette", under: `${step}/`, at: below(event.currentTarget) })}
    >
      <Plus />
      Add step
    </button>
  );
}

export function CanvasTools() {
  const editable = useStudio(isEditable);
  return (
    <Panel position="top-left" className="pb-float">
      {editable && (
        <>
          <Button
            kind="quiet"
            icon={Plus}
            data-add
            title="Add a step (A)"
            onClick={(event) => open({ kind: "palette", at: below(event.currentTarget) })}
          >
            Add step
          </Button>
          <IconButton icon={LayoutGrid} label="Tidy the layout" onClick={() => tidy("")} />
        </>
      )}
      <IconButton icon={Search} label="Find a step" onClick={() => open({ kind: "find" })} />
      <IconButton icon={Keyboard} label="Shortcuts" onClick={() => useStudio.setState({ showsShortcuts: true })} />
    </Panel>
  );
}
