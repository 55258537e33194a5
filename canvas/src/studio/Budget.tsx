/** The budget of the next run, and the way on for a run that has met its own. */

import { Wallet } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Budget } from "../model/generated";
import { Button, Field, IconButton, Notice } from "../ui/controls";
import { below, type Point, Popover } from "../ui/overlays";
import { isUnderWay } from "./running";
import { type StudioState, usePart, useStudio } from "./store";
import { request } from "./transport";

const FIELDS = [
  ["tokens", "Tokens"],
  ["cost", "Cost in US dollars"],
] as const;

const typed = (amount: number | null | undefined) => amount?.toLocaleString("en", { maximumFractionDigits: 8 }) ?? "";

export const isAtBudget = ({ run }: StudioState) => run?.state.status === "cancelled" && Boolean(run.state.error);

export function BudgetButton() {
  const budget = usePart("budget");
  const [at, setAt] = useState<Point | null>(null);
  if (useStudio(isUnderWay)) return null;
  const limits = [
    typed(budget.tokens) && `${typed(budget.tokens)} tokens`,
    typed(budget.cost) && `$${typed(budget.cost)}`,
  ];
  const said = limits.filter(Boolean).join(", ");
  return (
    <>
      <IconButton
        icon={Wallet}
        label="Budget"
        title={said ? `Budget: ${said}` : "Budget: no limit"}
        data-tone={said ? "accent" : undefined}
        data-toned={said ? true : undefined}
        onClick={(event) => setAt(below(event.currentTarget))}
      />
      {at && (
        <BudgetForm at={at} budget={budget} intention="set_budget" onClose={() => setAt(null)}>
          For runs started in this tab. A run stops before the first model call past either limit.
        </BudgetForm>
      )}
    </>
  );
}

/** It stands in the place of Resume. */
export function RaiseBudget() {
  const budget = useStudio((state) => (isAtBudget(state) ? state.run?.state.budget : undefined));
  const [at, setAt] = useState<Point | null>(null);
  if (!budget) return null;
  return (
    <>
      <Button icon={Wallet} onClick={(event) => setAt(below(event.currentTarget))}>
        Resume with a budget
      </Button>
      {at && (
        <BudgetForm at={at} budget={budget} intention="resume_with_budget" onClose={() => setAt(null)}>
          For the whole run, with what it has used. No step that is done runs again.
        </BudgetForm>
      )}
    </>
  );
}

interface FormProps {
  at: Point;
  budget: Budget;
  intention: "set_budget" | "resume_with_budget";
  onClose: () => void;
  children: string;
}

function BudgetForm({ at, budget, intention, onClose, children }: FormProps) {
  const [texts, setTexts] = useState({ tokens: typed(budget.tokens), cost: typed(budget.cost) });
  const [refusal, setRefusal] = useState("");
  function submit(event: FormEvent) {
    event.preventDefault();
    request(intention, texts).then(onClose, (error: Error) => setRefusal(error.message));
  }
  return (
    <Popover at={at} onClose={onClose}>
      <form className="pb-stack pb-pad" style={{ width: 260 }} aria-label="Budget" onSubmit={submit}>
        {FIELDS.map(([kind, label]) => (
          <Field key={kind} label={label}>
            <input
              className="pb-input"
              inputMode="decimal"
              placeholder="No limit"
              value={texts[kind]}
              onChange={(event) => setTexts({ ...texts, [kind]: event.target.value })}
            />
          </Field>
        ))}
        <p className="pb-hint">{children}</p>
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        <Button kind="primary" type="submit">
          {intention === "set_budget" ? "Set" : "Resume"}
        </Button>
      </form>
    </Popover>
  );
}
