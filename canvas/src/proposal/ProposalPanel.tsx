/** Editing by instruction: what to ask, and what the model proposes. */

import { Check, Sparkles, Square } from "lucide-react";
import { create } from "zustand";
import { Markdown } from "../evidence/Markdown";
import { count } from "../model/format";
import type { CasesPreview, ProposedChange } from "../model/generated";
import { cardTitle } from "../model/plan";
import { isEditable, showDockTab, showSideTab, toast, usePart, useStudio } from "../studio/store";
import { send, undo } from "../studio/transport";
import { Button, Chip, Field, IconButton, isComposing, Notice } from "../ui/controls";
import { Comparison } from "../versions/Comparison";
import { ChangeChip, openOffer } from "./ProposalGraph";

const CASES_LISTED = 20;

/** What is typed outlasts a look at another tab. */
const useTyped = create<{ text: string | null }>(() => ({ text: null }));

export function openInstructions() {
  useStudio.setState({ isInstructing: true });
  showSideTab("instruct");
}

export function InstructButton() {
  if (!useStudio(isEditable)) return null;
  return <IconButton icon={Sparkles} label="Edit by instruction" onClick={openInstructions} />;
}

async function accept() {
  if ((await send("accept_proposal")) === undefined) return;
  useTyped.setState({ text: null });
  toast("The plan has been changed.", "plain", { label: "Undo", act: undo });
}

function refuse() {
  useTyped.setState(({ text }) => ({ text: text ?? useStudio.getState().parts.proposal?.instruction ?? null }));
  send("refuse_proposal");
}

export function ProposalBanner() {
  if (!useStudio(openOffer)) return null;
  const actions = (
    <>
      <Button small onClick={refuse}>
        Refuse
      </Button>
      <Button small kind="primary" icon={Check} onClick={accept}>
        Accept
      </Button>
    </>
  );
  return <Notice actions={actions}>This is the model's proposal. The plan is not changed until you accept it.</Notice>;
}

export function ProposalPanel() {
  const [proposal, hasRun] = [usePart("proposal"), useStudio((state) => state.run !== null)];
  const text = useTyped((typed) => typed.text) ?? proposal?.instruction ?? "";
  const isWriting = proposal?.status === "writing";
  const ask = () => text.trim() && !isWriting && send("instruct", { instruction: text });
  return (
    <div className="pb-proposal pb-stack pb-pad">
      <Field label="What should change?" hint={`The model sees the plan${hasRun ? " and the run that is shown" : ""}.`}>
        <textarea
          className="pb-input"
          // biome-ignore lint/a11y/noAutofocus: the panel is opened in order to type here
          autoFocus={!proposal}
          placeholder={hasRun ? "Why did this run go wrong? Mend it." : "Send refunds over 500 to a person."}
          value={text}
          onChange={(event) => useTyped.setState({ text: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
            event.preventDefault();
            ask();
          }}
        />
      </Field>
      <div className="pb-actions">
        {isWriting ? (
          <Button icon={Square} onClick={refuse}>
            Stop asking
          </Button>
        ) : (
          <Button kind={proposal?.offer ? "plain" : "primary"} icon={Sparkles} disabled={!text.trim()} onClick={ask}>
            {proposal ? "Ask again" : "Propose a change"}
          </Button>
        )}
      </div>
      {isWriting && <p className="pb-hint pb-prose">{proposal.words || "The model is reading the plan."}</p>}
      {proposal?.status === "failed" && <Notice tone="bad">{proposal.words}</Notice>}
      {proposal?.offer && <Offered offer={proposal.offer} />}
    </div>
  );
}

function Offered({ offer }: { offer: ProposedChange }) {
  const titles = new Map(offer.graph.cards.map((card) => [card.id, cardTitle(card)]));
  const isChange = offer.hunks.length > 0;
  return (
    <section className="pb-stack" aria-label="Proposal">
      <Markdown text={offer.explanation} />
      {!isChange && <Notice>The model proposes no change.</Notice>}
      {isChange && offer.is_stale && <Notice tone="warn">The plan has changed since. Ask again.</Notice>}
      {offer.problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {problem}
        </Notice>
      ))}
      {Object.keys(offer.changes).map((step) => (
        <p key={step} className="pb-row">
          <ChangeChip step={step} />
          <span className="pb-clip">{titles.get(step)}</span>
        </p>
      ))}
      {offer.changed_keys.map((key) => (
        <p key={key} className="pb-row">
          <Chip tone="warn">changed</Chip>
          <span className="pb-clip">the plan's {key}</span>
        </p>
      ))}
      {offer.cases && <Cases preview={offer.cases} titles={titles} />}
      {isChange && !offer.is_stale && (
        <Button small onClick={() => showDockTab("proposed")}>
          Show the changed lines
        </Button>
      )}
    </section>
  );
}

function Cases({ preview, titles }: { preview: CasesPreview; titles: Map<string, string> }) {
  const { rerouted, same, unknown } = preview;
  const told = (words: string, steps: string[]) =>
    steps.length > 0 && `${words} ${steps.map((step) => `"${titles.get(step) ?? step}"`).join(", ")}. `;
  return (
    <section className="pb-stack" aria-label="Cases">
      <h3>{rerouted.length ? `${count(rerouted.length, "case")} would take another route` : "Cases"}</h3>
      {rerouted.slice(0, CASES_LISTED).map(({ case: name, gained, lost, asks }) => (
        <p key={name} className="pb-prose">
          <b>{name}</b>
          <br />
          {told("Now comes to", gained)}
          {told("No longer comes to", lost)}
          {told("Waits for a person at", asks)}
        </p>
      ))}
      <p className="pb-hint" title={unknown.slice(0, CASES_LISTED).join("\n")}>
        {same > 0 && `The route stays the same in ${count(same, "case")}. `}
        {unknown.length > 0 && `For ${count(unknown.length, "case")} it is not known until a model or tool is called.`}
      </p>
    </section>
  );
}

export function ProposedLines() {
  const offer = useStudio(openOffer);
  return offer && <Comparison hunks={offer.hunks} left="Now" right="Proposed" />;
}
