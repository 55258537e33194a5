import { useReactFlow } from "@xyflow/react";
import { FilePlus2, FolderOpen, Plus, Sparkles, Workflow } from "lucide-react";
import { useEffect, useMemo } from "react";
import { EXPLAINING } from "../debug/live/attention";
import { useBoard } from "../graph/board";
import { Graph } from "../graph/Graph";
import { planLink, useOverlay } from "../studio/overlay";
import { CARD_BADGES } from "../studio/slots";
import { isEditable, select, usePart, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { setUnfolding, usePlans, useUnfolding } from "../studio/unfolded";
import { Button, Empty } from "../ui/controls";
import { close, open } from "./actions";
import { useClipboard } from "./clipboard";
import { GESTURES } from "./gestures";
import { Popups } from "./Popups";
import { moveCards } from "./placing";
import { stage, useEditing } from "./state";
import { CanvasTools, EdgeTools, GroupTools, NewPorts } from "./tools";
import "./editing.css";

/** The Studio's graph: the plan, its run, and the means to edit it. */
export function Canvas() {
  const editable = useStudio(isEditable);
  const selection = useStudio((state) => state.selection);
  const revealed = useStudio((state) => state.revealed);
  const moved = useEditing((state) => state.moved);
  const overlay = useOverlay();
  const board = useBoard(usePlans(), overlay, useUnfolding().unfolding);
  const { boxes, sheets } = board;
  const CardTools = usePart("round") ? undefined : NewPorts; // a planner's round has no routes
  const extras = useMemo(
    () => ({ badges: CARD_BADGES, planLink, ...(editable && { CardTools, EdgeTools, GroupTools }) }),
    [editable, CardTools],
  );
  const flow = useReactFlow();
  useClipboard();
  useEffect(() => close, []);
  useEffect(() => {
    Object.assign(stage, { flow, sheets });
  }, [flow, sheets]);
  return (
    <>
      <Graph
        {...{ board, overlay, revealed, extras, moved }}
        chosen={selection}
        onChoose={select}
        onUnfold={setUnfolding}
        onMove={editable ? moveCards : undefined}
        flow={editable ? { ...GESTURES, ...EXPLAINING } : EXPLAINING}
      >
        <CanvasTools />
      </Graph>
      {!boxes.size && (
        <div className="pb-blank">
          <Blank />
        </div>
      )}
      <Popups />
    </>
  );
}

function Blank() {
  const [editable, planning] = [useStudio(isEditable), usePart("planning")];
  if (editable) {
    return (
      <Empty icon={Workflow} title="This plan has no steps yet">
        Add one, or paste steps from another plan.
        <Button kind="primary" icon={Plus} onClick={() => open({ kind: "palette" })}>
          Add the first step
        </Button>
      </Empty>
    );
  }
  if (planning) {
    return (
      planning.status === "writing" && (
        <Empty icon={Sparkles} title="The planner is writing">
          Its steps appear here as they come.
        </Empty>
      )
    );
  }
  return (
    <Empty icon={FolderOpen} title="No plan is open">
      Choose one on the Plans page, or start from nothing.
      <Button kind="primary" icon={FilePlus2} onClick={() => send("new_plan")}>
        New plan
      </Button>
    </Empty>
  );
}
