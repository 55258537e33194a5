/** The row of a parent's card that opens it, tells how far its children are, and chooses whose are shown. */

import { ChevronLeft, ChevronRight, SquarePen } from "lucide-react";
import { createContext, type SyntheticEvent, useContext, useState } from "react";
import { argumentsOf, type ChildCall, callWords, PRESSING } from "../model/children";
import { count, inputLine, oneLine } from "../model/format";
import { isActive } from "../model/run";
import { IconButton } from "../ui/controls";
import { STATUSES } from "../ui/icons";
import { ExtrasContext } from "./extras";
import type { Parent, Unfolded } from "./unfolding";
import "./children.css";

const PREVIEW = 40;

interface Parents {
  /** By name. */
  parents: Map<string, Parent>;
  /** Without it, parents stay folded. */
  unfold?: (name: string, change: Partial<Unfolded>) => void;
}

export const ParentsContext = createContext<Parents>({ parents: new Map() });

/** A click here must not select the card, nor a key move it. */
const keep = (event: SyntheticEvent) => event.stopPropagation();

export function Children({ name, well, isOutdated }: { name: string; well: number; isOutdated: boolean }) {
  const { parents, unfold } = useContext(ParentsContext);
  const { planLink, GroupTools } = useContext(ExtrasContext);
  const parent = parents.get(name);
  if (!parent || !unfold) return <div className="pb-children-row pb-hint">Runs steps of its own</div>;
  const { isOpen, shown } = parent;
  const isGraph = parent.view?.cards[0]?.node !== undefined;
  const calls = isOutdated && !parent.isOwn ? [] : parent.calls;
  const show = (call: ChildCall | undefined) =>
    call && unfold(name, { isOpen: true, call: { lap: call.lap, item: call.item } });
  const [words, share] = progressOf(parent, calls);
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only keeps its buttons' events from the card */}
      <div
        className="pb-children-row nodrag nokey"
        data-children={name}
        onClick={keep}
        onDoubleClick={keep}
        onKeyDown={(event) => (event.key === "Enter" || event.key === " ") && keep(event)}
      >
        <button
          type="button"
          className="pb-unfold"
          aria-expanded={isOpen}
          aria-label={`${isOpen ? "Fold" : "Open"} the steps of ${name}`}
          title={isOpen ? "Fold its steps away" : "Show its steps here"}
          onClick={() => unfold(name, { isOpen: !isOpen })}
        >
          <ChevronRight />
          <span className="pb-clip">{share === null ? `${isOpen ? "Hide" : "Show"} ${words}` : words}</span>
        </button>
        {isOpen && shown && (calls.length > 1 || (calls.length > 0 && shown.item)) && (
          <CallPicker {...{ name, calls, shown, show }} />
        )}
        {PRESSING.map((status) => (
          <NextCall key={status} {...{ status, calls, isOpen, shown, show }} />
        ))}
        {isOpen && <span className="pb-grow" />}
        {isOpen && parent.isOwn && GroupTools && <GroupTools step={name} />}
        {isOpen &&
          (planLink && parent.hasFile ? (
            <a href={planLink(parent.plan)} target="_blank" rel="noreferrer" title="Edit this plan in a new tab">
              <SquarePen />
              <span className="pb-clip">Edit {parent.plan}</span>
            </a>
          ) : (
            <span className="pb-hint pb-clip">{isGraph ? "Read-only: your Python code" : parent.plan}</span>
          ))}
        {share !== null && <i className="pb-progress" style={{ scale: `${share} 1` }} />}
      </div>
      {well > 0 && (
        <div className="pb-well" data-well={name} style={{ height: well }}>
          {parent.isOwn && !parent.view?.cards.length && <p className="pb-hint">Double-click here to add a step.</p>}
          {!parent.inside && (
            <p className="pb-hint" title={parent.note}>
              {parent.note}
            </p>
          )}
        </div>
      )}
    </>
  );
}

/** In words, and as a share while it is under way. Items are counted if there are any, and else steps. */
function progressOf({ view, shown }: Parent, calls: ChildCall[]): [string, number | null] {
  const last = calls.at(-1);
  if (!last || !shown) return [view ? count(view.cards.length, "step") : "its steps", null];
  const { record, item } = last;
  const unended = new Set([...shown.frame.records.values()].flatMap(({ id, status }) => (isActive(status) ? id : [])));
  const ended = [...shown.frame.latest.values()].filter(
    ({ id, status }) => (status === "done" || status === "skipped") && !unended.has(id),
  );
  const [done, all, noun] = item
    ? [
        calls.filter(({ lap, status }) => lap === last.lap && status === "done").length,
        Array.isArray(record.args) ? record.args.length : calls.length,
        "item",
      ]
    : [ended.length, view?.cards.length ?? shown.frame.latest.size, "step"];
  // How many more steps a model will add is not known.
  const isGrowing = !item && [...shown.frame.latest.values()].some(({ added }) => added);
  if (record.status === "done" || isGrowing) return [count(all, noun), null];
  return [`${done.toLocaleString("en")} of ${count(all, noun)}`, done / (all || 1)];
}

interface Choosing {
  calls: ChildCall[];
  shown: ChildCall | undefined;
  show: (call: ChildCall | undefined) => void;
}

/** How many calls have that status. Each click goes to the next of them. */
function NextCall(props: Choosing & { status: (typeof PRESSING)[number]; isOpen: boolean }) {
  const { status, calls, shown, isOpen, show } = props;
  const having = calls.filter((call) => call.status === status);
  if (!having.length) return null;
  const [Icon, tone] = STATUSES[status];
  const next = having[isOpen && shown ? (having.indexOf(shown) + 1) % having.length : 0];
  return (
    <button
      type="button"
      className="pb-chip"
      data-tone={tone}
      aria-label={`${having.length} ${status}`}
      title={`${having.length} ${status}. Show the ${having.length > 1 ? "next" : "one"}.`}
      onClick={() => show(next)}
    >
      <Icon />
      {having.length}
      {isOpen && ` ${status}`}
    </button>
  );
}

function CallPicker({ name, calls, shown, show }: Choosing & { name: string; shown: ChildCall }) {
  // A thousand options would be drawn again with each event of the run.
  const [isListed, setListed] = useState(false);
  const [at, hasLaps] = [calls.indexOf(shown), calls.at(-1)?.lap !== 1];
  const wordsFor = (call: ChildCall) => {
    const { file, ...given } = argumentsOf(call);
    const preview = call.item && "item" in given ? oneLine(given.item ?? null) : inputLine(given);
    return [callWords(call, hasLaps), call.status, preview.slice(0, PREVIEW)].filter(Boolean).join(" · ");
  };
  return (
    <div className="pb-call-picker">
      <IconButton small icon={ChevronLeft} label="Earlier call" disabled={!at} onClick={() => show(calls[at - 1])} />
      <select
        aria-label={`Whose steps ${name} shows`}
        value={at}
        onPointerEnter={() => setListed(true)}
        onFocus={() => setListed(true)}
        onBlur={() => setListed(false)}
        onChange={(event) => show(calls[Number(event.target.value)])}
      >
        {(isListed ? calls : [shown]).map((call, index) => (
          <option key={call.frame.prefix} value={isListed ? index : at}>
            {wordsFor(call)}
          </option>
        ))}
      </select>
      <IconButton
        small
        icon={ChevronRight}
        label="Later call"
        disabled={at === calls.length - 1}
        onClick={() => show(calls[at + 1])}
      />
    </div>
  );
}
