/** Approvals and questions that wait for a person. */

import { Hand } from "lucide-react";
import { useEffect, useState } from "react";
import { MessageBox } from "../../chat/MessageBox";
import { Prose } from "../../evidence/Whole";
import { cardAt, recordAt } from "../../model/children";
import { isUnder } from "../../model/paths";
import type { Run } from "../../model/run";
import { EditRound } from "../../studio/Rounds";
import { type StudioState, showSideTab, usePart, useStudio } from "../../studio/store";
import { request, send } from "../../studio/transport";
import { revealPath, usePath, usePlans, useUnfolding } from "../../studio/unfolded";
import { Button, Chip, Empty, Notice } from "../../ui/controls";
import { Section } from "../parts";
import { type OpenWait, useDraft } from "./state";
import { ValueForm } from "./ValueForm";

export const hasWaits = ({ parts }: StudioState) => Boolean(parts.waits?.count || parts.left_waiting?.length);

/** The waits of a step and of its children. Those that come after the listed ones are asked for. */
export function useWaitsAt(path: string | null): OpenWait[] {
  const { listed, count } = usePart("waits");
  const own = useStudio(({ run }) => (path && run ? ownWaitOf(run, path)?.id : undefined));
  const [asked, setAsked] = useState<OpenWait[]>([]);
  const isUnlisted = own !== undefined && count > listed.length && !listed.some((wait) => wait.id === own);
  useEffect(() => {
    if (path && own && isUnlisted) send("waits_at", { path }).then((waits) => setAsked(waits ?? []));
  }, [path, own, isUnlisted]);
  if (isUnlisted) return asked.some((wait) => wait.id === own) ? asked : [];
  return listed.filter((wait) => path && (wait.path === path || isUnder(wait.path, path)));
}

const ownWaitOf = (run: Run, path: string) =>
  Object.values(recordAt(run, path, null)?.calls ?? {}).find((call) => call.wait)?.wait;

/** A folded parent has the badge of its first child that waits. */
export function WaitBadge({ step }: { step: string }) {
  const path = usePath(step);
  const isOpen = useUnfolding(({ unfolding }) => unfolding.get(step)?.isOpen);
  const own = useStudio(({ run, replay }) => !replay && run && ownWaitOf(run, path)?.kind);
  const below = useStudio(({ parts, replay }) =>
    replay || isOpen ? undefined : parts.waits?.listed.find((wait) => isUnder(wait.path, path)),
  );
  const [kind, target] = own || !below ? [own, path] : [below.kind, below.path];
  if (!kind) return null;
  return (
    <button
      type="button"
      className="pb-chip pb-badge nodrag"
      data-call-to-act
      onClick={(event) => {
        event.stopPropagation();
        revealPath(target);
        showSideTab("why");
      }}
    >
      {kind === "ask" ? "Answer" : "Review"}
    </button>
  );
}

export function WaitCount() {
  const count = usePart("waits").count + usePart("left_waiting").length;
  return <Chip tone="warn">{count}</Chip>;
}

export function WaitsPanel() {
  const [{ listed, count }, left, { name }] = [usePart("waits"), usePart("left_waiting"), usePart("file")];
  const [plans, run] = [usePlans(), useStudio((state) => state.run)];
  if (!count && !left.length) return <Empty icon={Hand} title="Nothing waits for you" />;
  return (
    <div className="pb-stack pb-pad">
      {listed.map((wait) => (
        <WaitForm key={wait.run + wait.id} wait={wait} name={cardAt(plans, run, wait.path)?.name} />
      ))}
      {count > listed.length && <p className="pb-hint">{count - listed.length} more follow once these are answered.</p>}
      {left.length > 0 && (
        <Section title="Other runs of this plan that wait">
          {left.map(({ run, created, inputs }) => (
            <a
              key={run}
              className="pb-row pb-run-link"
              href={`studio?${new URLSearchParams({ plan: name ?? "", run })}`}
            >
              <b className="pb-keep">
                {new Date(created * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" })}
              </b>
              <span className="pb-clip">{Object.values(inputs).join(", ") || run}</span>
            </a>
          ))}
        </Section>
      )}
    </div>
  );
}

export function WaitForm({ wait, name }: { wait: OpenWait; name?: string }) {
  const isOfNoPlan = useStudio(({ run }) => {
    const record = run && recordAt(run, wait.path, wait.lap);
    return Boolean(record?.added || record?.node);
  });
  return (
    <section className="pb-wait pb-stack" data-wait={wait.label} aria-label={`Waiting at ${wait.label}`}>
      <div className="pb-row">
        <button type="button" className="pb-step-link" onClick={() => revealPath(wait.path)}>
          #{wait.label}
        </button>
        <span className="pb-clip pb-grow">{name}</span>
        {wait.lap > 1 && <Chip>lap {wait.lap}</Chip>}
        <Chip tone="warn">{wait.kind === "ask" ? "question" : wait.is_review ? "review" : "approval"}</Chip>
      </div>
      {wait.is_review && <EditRound wait={wait} />}
      {wait.inner_plan && !isOfNoPlan && (
        <p className="pb-hint pb-clip">
          Inside <b>{wait.inner_plan}</b>
        </p>
      )}
      {wait.kind === "ask" ? <Question wait={wait} /> : <Approval wait={wait} />}
    </section>
  );
}

function Approval({ wait }: { wait: OpenWait }) {
  const to = { run: wait.run, wait: wait.id };
  const draft = useDraft(wait);
  const reject = (
    <Button kind="danger" onClick={() => send("approve", { ...to, approve: false, changes: {} })}>
      Reject
    </Button>
  );
  return (
    <>
      {wait.warning && <Notice tone="warn">{wait.warning}</Notice>}
      <ValueForm
        values={Object.entries(wait.args ?? {})}
        submit={wait.again ? "Approve again" : "Approve"}
        actions={reject}
        draft={draft}
        onSubmit={(changes) => request("approve", { ...to, approve: true, changes })}
      >
        {[...new Set([...draft[0].keys()].flatMap((name) => wait.cautions[name] ?? []))].map((caution) => (
          <Notice key={caution} tone="warn">
            {caution}
          </Notice>
        ))}
      </ValueForm>
    </>
  );
}

function Question({ wait }: { wait: OpenWait }) {
  const [draft, setDraft] = useDraft(wait);
  const [isSending, setSending] = useState(false);
  const text = draft.get("answer")?.text ?? "";
  const canSend = !isSending && text.trim() !== "";
  async function answer(value: string) {
    setSending(true);
    await send("answer", { run: wait.run, wait: wait.id, answer: value });
    setSending(false);
  }
  return (
    <>
      <div className="pb-prose">
        <Prose text={wait.question ?? ""} />
      </div>
      {wait.choices?.length ? (
        <div className="pb-row pb-wrap pb-answers">
          {wait.choices.map((choice) => (
            <Button key={choice} disabled={isSending} onClick={() => answer(choice)}>
              {choice}
            </Button>
          ))}
        </div>
      ) : (
        <div className="pb-row">
          <MessageBox
            className="pb-input"
            aria-label="Your answer"
            value={text}
            onChange={(typed) => setDraft(new Map([["answer", { text: typed, is_json: false }]]))}
            onSend={() => canSend && answer(text)}
          />
          <Button kind="primary" disabled={!canSend} onClick={() => answer(text)}>
            Send
          </Button>
        </div>
      )}
    </>
  );
}
