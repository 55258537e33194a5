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
import { type CSSProperties, type ModifierKey, type ReactNode, useMemo, useRef, useState } from "react";
import { isChild, split } from "../model/paths";
import { edgeId, type PlanEdge } from "../model/plan";
import { IconButton } from "../ui/controls";
import { type Board, useShared } from "./board";
import { InputsCard, StepCard, StepTile } from "./Cards";
import { ParentsContext } from "./Children";
import { type CardNode, edgesOf, type LineEdge, nodesOf, type Overlay } from "./elements";
import { type Extras, ExtrasContext } from "./extras";
import { Line } from "./Line";
import { allLevels, type Level, pathOf, type Unfolded, type Unfolding, unfoldTo } from "./unfolding";
import { FIT, type Revealed, useFraming } from "./viewport";
import { wellAt } from "./wells";
import "./graph.css";

const NODE_TYPES = { step: StepCard, inputs: InputsCard };
const TILE_TYPES = { ...NODE_TYPES, step: StepTile };
const EDGE_TYPES = { line: Line };
const MULTI_SELECT_KEYS: ModifierKey[] = ["Shift", "Control", "Meta"];
const NO_EXTRAS: Extras = {};
const CARDS_FOR_MINIMAP = 12;
const CARDS_FOR_STILLNESS = 40;
/** Each card that is drawn costs the tab a few hundred kilobytes. Past this many, only those in view are. */
const CARDS_ALL_DRAWN = 400;
/** Below this zoom such a plan has too many cards in view, and none can be read. */
const TILE_ZOOM = 0.15;
/** On the screen, in pixels. */
const LEAST_TITLE = 11.5;
/** On a card: the usual size, the largest that leaves room for small print, and the largest. */
const TITLE = { usual: 15, beside: 23, most: 32 };

/** A title grows as the view draws back. It does so in whole pixels, since each change styles every card again. */
const titleSize = (zoom: number, least: number) => Math.min(TITLE.most, Math.max(TITLE.usual, Math.ceil(least / zoom)));

export interface Chosen {
  /** The names of cards. */
  steps: string[];
  edge: PlanEdge | null;
}

interface GraphProps {
  board: Board;
  /** Without it, parents stay folded. */
  onUnfold?: (unfolding: Unfolding) => void;
  overlay: Overlay;
  chosen: Chosen;
  onChoose: (chosen: Chosen) => void;
  revealed?: Revealed | null;
  /** One of the children moves the view, so the graph leaves it alone. */
  hasCamera?: boolean;
  /** The size on the screen below which titles do not fall, while their cards can hold them. */
  leastTitle?: number;
  extras?: Extras;
  /** Where cards are while they are being moved, as if every parent were folded. With `onMove`, cards can be dragged. */
  moved?: ReadonlyMap<string, XYPosition>;
  onMove?: (positions: Map<string, XYPosition>, settled: boolean) => void;
  flow?: ReactFlowProps<CardNode, LineEdge>;
  children?: ReactNode;
}

/** A plan, with a run laid over it. It needs a ReactFlowProvider around it, and is read-only unless told otherwise. */
export function Graph(props: GraphProps) {
  const { board, overlay, chosen, moved, onUnfold } = props;
  const { boxes, unfolding, top } = board;
  const { view } = top;
  const [opened, setOpened] = useState<Revealed | null>(null);
  const frame = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<string | null>(null);
  const { leastTitle = LEAST_TITLE } = props;
  const title = useViewportStore(({ transform }) => titleSize(transform[2], leastTitle));
  const isVast = boxes.size > CARDS_ALL_DRAWN;
  const isTiled = useViewportStore(({ transform }) => isVast && transform[2] < TILE_ZOOM);
  const running = view.cards.find((card) => overlay.run?.latest.get(card.id)?.status === "running");
  const isTakenOver = useFraming(frame, {
    boxes,
    isPlacedByHand: Object.keys(view.layout).length > 0,
    revealed: props.revealed ?? null,
    running: running?.id,
    opened: props.hasCamera ? null : opened,
  });
  if (props.hasCamera) isTakenOver.current = true;
  const takeOver = () => {
    isTakenOver.current = true;
  };

  const cards = useShared(() => {
    const steps = new Set(chosen.steps);
    return nodesOf(board, overlay).map((node) => ({ ...node, selected: steps.has(node.id) }));
  }, [board, overlay, chosen.steps]);
  const edges = useShared(() => {
    const id = chosen.edge && edgeId(chosen.edge);
    // Edges share their ends, so only the selected one offers them to be dragged.
    const isMovable = Boolean(props.flow?.onReconnect);
    return edgesOf(board, overlay, new Set([pointed, id, chosen.steps.length === 1 ? chosen.steps[0] : null])).map(
      (edge) => {
        return { ...edge, selected: edge.id === id, reconnectable: edge.id === id && isMovable && edge.data?.isOwn };
      },
    );
  }, [board, overlay, chosen, pointed]);
  /** A position with (1) or without (-1) the way that open parents have pushed the card. */
  const shifted = (id: string, { x, y }: XYPosition, sign: 1 | -1) => {
    const [under, own] = split(id);
    const [now, was] = [boxes.get(id), board.sheets.get(under)?.folded.get(own)];
    // React Flow places a child from its parent's corner.
    const corner = boxes.get(under.slice(0, -1)) ?? { x: 0, y: 0 };
    if (!now || !was) return { x, y };
    return { x: x + sign * (now.x - corner.x - was.x), y: y + sign * (now.y - corner.y - was.y) };
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: the cards change with the boxes
  const nodes = useMemo(
    () =>
      cards.map((node) => {
        const position = moved?.get(node.id);
        return position ? { ...node, position: shifted(node.id, position, 1) } : node;
      }),
    [cards, moved],
  );

  // One click changes nodes and edges in two calls, before React has drawn the first.
  const latest = useRef(chosen);
  latest.current = chosen;
  const choose = (change: Partial<Chosen>) => {
    latest.current = { ...latest.current, ...change };
    // A child that is chosen stays that of the item and lap shown, however the run goes on.
    const child = [...latest.current.steps, latest.current.edge?.target ?? ""].find(isChild);
    if (child) onUnfold?.(unfoldTo(unfolding, pathOf(overlay.run, unfolding, child)));
    props.onChoose({ steps: latest.current.steps, edge: latest.current.steps.length ? null : latest.current.edge });
  };
  const isBoxing = useRef(false);
  /** The prefix of the cards in the well in which the box was begun. */
  const boxStart = useRef<string | false>(false);
  const onNodesChange: OnNodesChange<CardNode> = (changes) => {
    const picks = changes.getByType("select");
    if (picks.length) {
      const steps = new Set(latest.current.steps);
      for (const { id, selected } of picks) selected ? steps.add(id) : steps.delete(id);
      choose({ steps: together([...steps], top, isBoxing.current && boxStart.current) });
    }
    const moves = changes.getByType("position");
    if (moves.length) {
      takeOver();
      const positions = new Map(
        moves.flatMap(({ id, position }) => (position ? [[id, shifted(id, position, -1)] as const] : [])),
      );
      props.onMove?.(positions, !moves.some((move) => move.dragging));
    }
  };
  const onEdgesChange: OnEdgesChange<LineEdge> = (changes) => {
    if (isBoxing.current) return; // React Flow also selects the edges of the cards in a box
    const picks = changes.getByType("select");
    const picked = picks.find((pick) => pick.selected);
    if (picked) choose({ steps: [], edge: edges.find(({ id }) => id === picked.id)?.data?.edge ?? null });
    else if (picks.length) choose({ edge: null });
  };

  const unfold = (name: string, change: Partial<Unfolded>) => {
    const [was, isInside] = [unfolding.get(name), (each: string) => each.startsWith(`${name}/`)];
    onUnfold?.(new Map(unfolding).set(name, { isOpen: false, call: null, ...was, ...change }));
    if (change.isOpen && !was?.isOpen) setOpened({ step: name });
    const hides = change.isOpen === false && [...chosen.steps, chosen.edge?.target ?? ""].some(isInside);
    if (hides) props.onChoose({ steps: [name], edge: null });
  };
  const parents = new Map(
    allLevels(top).flatMap((level) => [...level.parents.values()].map((each) => [each.name, each])),
  );

  return (
    <div
      ref={frame}
      className="pb-graph"
      data-editable={Boolean(props.onMove)}
      data-distant={title > TITLE.beside}
      style={{ "--title": `${title}px` } as CSSProperties}
      data-crowded={cards.filter((node) => node.type === "step").length > CARDS_FOR_STILLNESS}
    >
      <ExtrasContext value={props.extras ?? NO_EXTRAS}>
        <ParentsContext value={{ parents, unfold: onUnfold && unfold }}>
          <ReactFlow<CardNode, LineEdge>
            nodes={nodes}
            edges={edges}
            nodeTypes={isTiled ? TILE_TYPES : NODE_TYPES}
            onlyRenderVisibleElements={isVast}
            edgeTypes={EDGE_TYPES}
            onNodesChange={onNodesChange}
            onEdgesChange={onEdgesChange}
            onSelectionStart={(event) => {
              boxStart.current = wellAt({ x: event.clientX, y: event.clientY }) ?? "";
              isBoxing.current = true;
            }}
            onSelectionEnd={() => {
              isBoxing.current = false;
            }}
            onNodeMouseEnter={(_, node) => setPointed(node.id)}
            onNodeMouseLeave={() => setPointed(null)}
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
        </ParentsContext>
      </ExtrasContext>
    </div>
  );
}

/** Several cards are chosen only to be edited, which needs them in one plan: where a box began, or the outermost. */
function together(names: string[], top: Level, boxed: string | false): string[] {
  const frames = allLevels(top).flatMap(({ under, isOwn }) => (isOwn ? under : []));
  const has = (under: string) => names.some((name) => split(name)[0] === under);
  const under = boxed !== false && frames.includes(boxed) ? boxed : frames.find(has);
  return under === undefined ? names.slice(-1) : names.filter((name) => split(name)[0] === under);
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
