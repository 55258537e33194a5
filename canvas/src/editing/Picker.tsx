import { Search } from "lucide-react";
import { Fragment, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { isComposing } from "../ui/controls";

const MOST_SHOWN = 100;

export interface Choice {
  id: string;
  title: string;
  detail?: string;
  /** Other names that it is found by. */
  aliases?: string[];
  group?: string;
  /** It is listed only when it is searched for, and then with its whole detail. */
  isHelp?: boolean;
  /** It is offered when nothing matches. */
  isFallback?: boolean;
  icon?: ReactNode;
  pick: () => void;
}

/** Lower is better; -1 is no match. */
function rank({ title, aliases = [], detail = "", isHelp }: Choice, query: string): number {
  const names = [title, ...aliases].map((name) => name.toLowerCase());
  return [
    names.includes(query),
    names.some((name) => name.startsWith(query)),
    names.some((name) => name.includes(query)),
    isHelp
      ? query.split(/[\s/-]+/).some((word) => names.includes(word))
      : query.split(/\s+/).every((word) => `${names} ${detail}`.toLowerCase().includes(word)),
  ].indexOf(true);
}

interface Props {
  label: string;
  choices: Choice[];
  /** Stands after "Nothing matches." */
  advice?: string;
  onClose: () => void;
}

/** A list to search and pick from, by pointer or keys. */
export function Picker({ label, choices, advice, onClose }: Props) {
  const listId = useId();
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const wanted = query.trim().toLowerCase();
  const matches = choices
    .map((choice) => ({ choice, rank: wanted ? rank(choice, wanted) : choice.isHelp ? -1 : 0 }))
    .filter((each) => each.rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_SHOWN)
    .map((each) => each.choice);
  const found = matches.length ? matches : choices.filter((choice) => choice.isFallback);
  const pick = (choice: Choice | undefined) => {
    if (!choice) return;
    onClose();
    choice.pick();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || !["Enter", "ArrowUp", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") return pick(found[active]);
    const next = (active + (event.key === "ArrowUp" ? found.length - 1 : 1)) % found.length || 0;
    setActive(next);
    document.getElementById(`${listId}-${next}`)?.scrollIntoView({ block: "nearest" });
  };
  return (
    <div className="pb-picker">
      <div className="pb-row">
        <Search />
        <input
          role="combobox"
          aria-label={label}
          aria-expanded
          aria-controls={listId}
          aria-activedescendant={`${listId}-${active}`}
          placeholder={label}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id={listId} role="listbox">
        {!matches.length && <p className="pb-hint pb-pad">Nothing matches. {advice}</p>}
        {found.map((choice, index) => (
          <Fragment key={choice.id}>
            {!wanted && choice.group !== found[index - 1]?.group && <div className="pb-label">{choice.group}</div>}
            <button
              id={`${listId}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-label={choice.title}
              aria-selected={index === active}
              title={choice.detail}
              onPointerMove={() => setActive(index)}
              onClick={() => pick(choice)}
            >
              {choice.icon}
              <span className="pb-grow">
                <b className="pb-clip">{choice.title}</b>
                <span className={choice.isHelp ? "pb-hint" : "pb-clip pb-hint"}>{choice.detail}</span>
              </span>
            </button>
          </Fragment>
        ))}
      </div>
    </div>
  );
}
