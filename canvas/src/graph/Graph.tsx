import {
  Background,
  MiniMap,
  type OnEdgesChange,
  type OnNodesChange,
  Panel,
  ReactFlow,
  type ReactFlowProps,
  SelectionMode,
  useReactFlow,
  useViewportStore,
  type XYPosition,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { Map as MapIcon, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type ModifierKey, type ReactNode, useMemo, useRef, useState } from "react";
import { edgeId, type PlanEdge, type PlanView } from "../model/plan";
import { share } from "../model/share";
import { IconButton } from "../ui/controls";
import { InputsCard, StepCard } from "./Cards";
import { type CardNode, edgesOf, type LineEdge, nodesOf, type Overlay, portsTaken } from "./elements";
import { type Extras, ExtrasContext } from "./extras";
import type { Boxes } from "./geometry";
import { Line } from "./Line";
import { laneOf } from "./routing";
import { FIT, type Revealed, useFraming } from "./viewport";
import "./graph.css";

const NODE_TYPES = { step: StepCard, inputs: InputsCard };
const EDGE_TYPES = { line: Line };
const MULTI_SELECT_KEYS: ModifierKey[] = ["Shift", "Control", "Meta"];
const NO_EXTRAS: Extras = {};
const CARDS_FOR_MINIMAP = 12;
const CARDS_FOR_STILLNESS = 40;
const LEAST_ZOOM_FOR_DETAIL = 0.38;

export interface Chosen {
  steps: string[];
  edge: PlanEdge | null;
}

export interface GraphProps {
  view: PlanView;
  /** From `arrange(view)`. */
  boxes: Boxes;
  overlay: Overlay;
  chosen: Chosen;
  onChoose: (chosen: Chosen) => void;
  revealed?: Revealed | null;
  /** One of the children moves the view, so the graph leaves it alone. */
  hasCamera?: boolean;
  extras?: Extras;
  /** Where cards are while they are being moved. With `onMove`, cards can be dragged. */
  moved?: ReadonlyMap<string, XYPosition>;
  onMove?: (positions: Map<string, XYPosition>, settled: boolean) => void;
  flow?: ReactFlowProps<CardNode, LineEdge>;
  children?: ReactNode;
}

/** A plan, with a run laid over it. It needs a ReactFlowProvider around it, and is read-only unless told otherwise. */
export function Graph(props: GraphProps) {
  const { view, boxes, overlay, chosen, moved } = props;
  const frame = useRef<HTMLDivElement>(null);
  const isDistant = useViewportStore((state) => state.transform[2] < LEAST_ZOOM_FOR_DETAIL);
  const running = view.cards.find((card) => overlay.run?.latest.get(card.id)?.status === "running");
  const isTakenOver = useFraming(frame, {
    boxes,
    isPlacedByHand: Object.keys(view.layout).length > 0,
    revealed: props.revealed ?? null,
    running: running?.id,
  });
  if (props.hasCamera) isTakenOver.current = true;
  const takeOver = () => {
    isTakenOver.current = true;
  };

  const lanes = useMemo(() => view.edges.map((edge) => laneOf(edge, boxes)), [view.edges, boxes]);
  const taken = useMemo(() => portsTaken(overlay.run), [overlay.run]);
  const cards = useShared(() => {
    const steps = new Set(chosen.steps);
    return nodesOf(view, boxes, overlay, taken).map((node) => ({ ...node, selected: steps.has(node.id) }));
  }, [view, boxes, overlay, taken, chosen.steps]);
  const edges = useShared(() => {
    const id = chosen.edge && edgeId(chosen.edge);
    return edgesOf(view, boxes, lanes, overlay, taken).map((edge) => {
      // Edges share their ends, so only the selected one offers them to be dragged.
      return { ...edge, selected: edge.id === id, reconnectable: edge.id === id && Boolean(props.flow?.onReconnect) };
    });
  }, [view, boxes, lanes, overlay, taken, chosen.edge]);
  const nodes = useMemo(
    () =>
      cards.map((node) => (moved?.has(node.id) ? { ...node, position: moved.get(node.id) ?? node.position } : node)),
    [cards, moved],
  );

  // One click changes nodes and edges in two calls, before React has drawn the first.
  const latest = useRef(chosen);
  latest.current = chosen;
  const choose = (change: Partial<Chosen>) => {
    latest.current = { ...latest.current, ...change };
    props.onChoose({ steps: latest.current.steps, edge: latest.current.steps.length ? null : latest.current.edge });
  };
  const onNodesChange: OnNodesChange<CardNode> = (changes) => {
    const picks = changes.getByType("select");
    if (picks.length) {
      const steps = new Set(latest.current.steps);
      for (const { id, selected } of picks) selected ? steps.add(id) : steps.delete(id);
      choose({ steps: [...steps] });
    }
    const moves = changes.getByType("position");
    if (moves.length) {
      takeOver();
      const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
      props.onMove?.(positions, !moves.some((move) => move.dragging));
    }
  };
  const isBoxing = useRef(false);
  const onEdgesChange: OnEdgesChange<LineEdge> = (changes) => {
    if (isBoxing.current) return; // React Flow also selects the edges of the cards in a box
    const picks = changes.getByType("select");
    const picked = picks.find((pick) => pick.selected);
    if (picked) choose({ steps: [], edge: view.edges.find((edge) => edgeId(edge) === picked.id) ?? null });
    else if (picks.length) choose({ edge: null });
  };

  return (
    <div
      ref={frame}
      className="pb-graph"
      data-editable={Boolean(props.onMove)}
      data-distant={isDistant}
      data-crowded={view.cards.length > CARDS_FOR_STILLNESS}
    >
      <ExtrasContext value={props.extras ?? NO_EXTRAS}>
        <ReactFlow<CardNode, LineEdge>
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onNodesChange={onNodesChange}
          onEdgesChange={onEdgesChange}
          onSelectionStart={() => {
            isBoxing.current = true;
          }}
          onSelectionEnd={() => {
            isBoxing.current = false;
          }}
          onMoveStart={(event) => event && takeOver()}
          nodesDraggable={Boolean(props.onMove)}
          nodesConnectable={false}
          deleteKeyCode={null}
          multiSelectionKeyCode={MULTI_SELECT_KEYS}
          selectionMode={SelectionMode.Partial}
          zoomOnDoubleClick={false}
          minZoom={0.04}
          maxZoom={2}
          attributionPosition="top-right"
          {...props.flow}
          onNodeClick={(event, node) => {
            // React Flow leaves a selection of several as it is, so Delete would take them all.
            const isPlain = !MULTI_SELECT_KEYS.some((key) => event.getModifierState(key));
            if (isPlain && latest.current.steps.length > 1) choose({ steps: [node.id] });
            props.flow?.onNodeClick?.(event, node);
          }}
        >
          <Background gap={20} size={1.3} />
          <ViewTools isLarge={view.cards.length > CARDS_FOR_MINIMAP} onUse={takeOver} />
          {props.children}
        </ReactFlow>
      </ExtrasContext>
    </div>
  );
}

/** As useMemo, but elements that come out equal keep their identity, and so are not drawn again. */
function useShared<T>(make: () => T, dependencies: unknown[]): T {
  const last = useRef<T>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: they are the caller's
  last.current = useMemo(() => share(last.current, make()), dependencies);
  return last.current;
}

function ViewTools({ isLarge, onUse }: { isLarge: boolean; onUse: () => void }) {
  const flow = useReactFlow();
  const [wantsMap, setWantsMap] = useState<boolean | null>(null);
  const hasMap = wantsMap ?? isLarge;
  return (
    <>
      <Panel position="bottom-left" className="pb-float" onClick={onUse}>
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => flow.zoomOut({ duration: 120 })} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => flow.zoomIn({ duration: 120 })} />
        <IconButton icon={Maximize} label="Fit the plan" onClick={() => flow.fitView(FIT)} />
        <IconButton icon={MapIcon} label="Minimap" aria-pressed={hasMap} onClick={() => setWantsMap(!hasMap)} />
      </Panel>
      {hasMap && (
        <MiniMap<CardNode> pannable zoomable nodeBorderRadius={14} nodeClassName={statusClass} style={MINIMAP_SIZE} />
      )}
    </>
  );
}

const MINIMAP_SIZE = { width: 168, height: 96 };
const statusClass = (node: CardNode) =>
  node.type === "step" && node.data.record ? `pb-${node.data.record.status}` : "";
