import { ReactFlowProvider } from "@xyflow/react";
import { MousePointerClick, PanelBottom, PanelRight, X } from "lucide-react";
import { type ComponentType, useEffect, useLayoutEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { isChat } from "../chat/ChatPanel";
import { Canvas } from "../editing/Canvas";
import { Present } from "../present/Present";
import { openOffer, ProposalGraph } from "../proposal/ProposalGraph";
import { Button, Empty, IconButton, Notice, Tabs } from "../ui/controls";
import { Boundary } from "./Boundary";
import { ConsentDialog } from "./ConsentDialog";
import { Splitter, useSizeStyles } from "./panels";
import { isReviewing, RoundEvidence } from "./Rounds";
import { InputsPanel, ResultPanel } from "./RunPanels";
import { ShortcutList, useShortcuts } from "./ShortcutList";
import { BANNERS, DOCK_TABS, ROUND, SIDE_TABS, type Tab, TOOLBAR_END, TOOLBAR_START } from "./slots";
import { showDockTab, showSideTab, useStudio } from "./store";
import { useSelectedPath } from "./unfolded";
import "./studio.css";

const TOAST_MS = 8000;

export function Studio() {
  return (
    <>
      <Screen />
      <div className="pb pb-over-all">
        <ConsentDialog />
      </div>
    </>
  );
}

function Screen() {
  const step = useSelectedPath();
  const opened = useStudio((state) => state.opened);
  const sizes = useSizeStyles();
  const [hasSide, hasDock] = [useStudio((state) => state.hasSide), useStudio((state) => state.hasDock)];
  const [sideTab, dockTab] = [useStudio((state) => state.sideTab), useStudio((state) => state.dockTab)];
  const isPresenting = useStudio((state) => state.isPresenting);
  const isVacant = useStudio(({ parts, run }) => !parts.file?.name && !parts.planning && !run);
  const isRound = useStudio(isReviewing);
  const hasChat = useStudio(isChat);
  const offer = useStudio(openOffer);
  useShortcuts();
  if (isPresenting) return <Present />;
  return (
    <div
      key={opened}
      className="pb pb-studio"
      data-side={hasSide}
      data-chat={hasChat}
      data-vacant={isVacant}
      data-dock={hasDock}
      style={sizes}
    >
      <ReactFlowProvider>
        <div className="pb-toolbar">
          <Each key={`start ${isRound}`} of={isRound ? ROUND.start : TOOLBAR_START} />
          <span className="pb-grow" />
          <Each key={`end ${isRound}`} of={isRound ? ROUND.end : TOOLBAR_END} />
          <IconButton
            icon={PanelBottom}
            label={hasDock ? "Fold the bottom panels" : "Unfold the bottom panels"}
            onClick={() => useStudio.setState({ hasDock: !hasDock })}
          />
          <IconButton
            icon={PanelRight}
            label={hasSide ? "Hide the inspector" : "Show the inspector"}
            onClick={() => useStudio.setState({ hasSide: !hasSide })}
          />
        </div>
        <div className="pb-banners">
          <Each of={BANNERS} />
        </div>
        <div className="pb-canvas">
          <Boundary>{offer ? <ProposalGraph offer={offer} /> : <Canvas />}</Boundary>
          <Toast />
        </div>
        <div className="pb-right">
          <Splitter panel="side" />
          {hasSide && (
            <Tabbed
              label="Inspector"
              className="pb-side"
              tabs={SIDE_TABS}
              chosen={sideTab}
              subject={step}
              onChoose={showSideTab}
            />
          )}
          {!isRound && <ResultPanel />}
        </div>
        <div className="pb-dock">
          <Splitter panel="dock" />
          <div className="pb-inputs">
            {isRound ? <RoundEvidence /> : <InputsPanel />}
            <Splitter panel="inputs" />
          </div>
          <Tabbed label="Details" tabs={DOCK_TABS} chosen={dockTab} onChoose={showDockTab} />
        </div>
        <ShortcutList />
      </ReactFlowProvider>
    </div>
  );
}

function Each({ of }: { of: ComponentType[] }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the lists never change
  return of.map((Component, index) => <Component key={index} />);
}

interface TabbedProps {
  label: string;
  className?: string;
  tabs: Tab[];
  chosen: string;
  /** What the tabs are about, if that can change. */
  subject?: string | null;
  onChoose: (id: string) => void;
}

function Tabbed({ label, className = "", tabs, chosen, subject, onChoose }: TabbedProps) {
  const shown = useStudio(
    useShallow((state) =>
      tabs.filter((tab) => (isReviewing(state) ? ROUND.tabs.includes(tab.id) : (tab.shown?.(state) ?? true))),
    ),
  );
  const current = shown.find((tab) => tab.id === chosen) ?? shown[0];
  const body = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another tab or subject is read from its top
  useLayoutEffect(() => {
    body.current?.scrollTo(0, 0);
  }, [current?.id, subject]);
  const labelled = shown.map(({ id, label, Badge }) => ({
    id,
    label: (
      <>
        {label}
        {Badge && <Badge />}
      </>
    ),
  }));
  return (
    <section className={`pb-panel ${className}`} aria-label={label}>
      <header data-tabs>
        <Tabs label={label} tabs={labelled} current={current?.id} onChoose={onChoose} />
      </header>
      <div ref={body} className="pb-panel-body" role="tabpanel">
        <Boundary key={current?.id}>
          {current ? <current.Panel /> : <Empty icon={MousePointerClick} title="Nothing to inspect yet" />}
        </Boundary>
      </div>
    </section>
  );
}

const dismiss = () => useStudio.setState({ toast: null });

function Toast() {
  const toast = useStudio((state) => state.toast);
  useEffect(() => {
    const timer = toast ? setTimeout(dismiss, toast.action ? 2 * TOAST_MS : TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [toast]);
  if (!toast) return null;
  const actions = (
    <>
      {toast.action && (
        <Button
          small
          onClick={() => {
            dismiss();
            toast.action?.act();
          }}
        >
          {toast.action.label}
        </Button>
      )}
      <IconButton small icon={X} label="Dismiss" onClick={dismiss} />
    </>
  );
  return (
    <div className="pb-toast">
      <Notice tone={toast.tone} actions={actions}>
        {toast.message}
      </Notice>
    </div>
  );
}
