import { CircleAlert, CircleCheck, TriangleAlert, WandSparkles } from "lucide-react";
import { useState } from "react";
import { count } from "../model/format";
import type { Problem } from "../model/generated";
import { isEditable, showDockTab, usePart, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { pathNow, revealPath, useUnfolding } from "../studio/unfolded";
import { showLine } from "../text/TextPanel";
import { WriteToolButton } from "../tools/ToolDialog";
import { Button, Chip, Empty } from "../ui/controls";
import "./problems.css";

const LISTED = 200;

const isError = (problem: Problem) => problem.severity === "error";
const toneOf = (problems: Problem[]) => (problems.some(isError) ? "bad" : "warn");
const iconOf = (problems: Problem[]) => (problems.some(isError) ? CircleAlert : TriangleAlert);

export function ProblemsPanel() {
  const problems = usePart("problems");
  if (problems.length === 0) return <Empty icon={CircleCheck} title="No problems" />;
  return (
    <div className="pb-problems-panel">
      <ProblemList problems={problems} placed />
    </div>
  );
}

/** Errors come first. `placed` adds the way to each one's step and line. */
export function ProblemList({ problems, placed }: { problems: Problem[]; placed?: boolean }) {
  if (problems.length === 0) return null;
  const sorted = problems.toSorted((one, other) => Number(isError(other)) - Number(isError(one)));
  return (
    <ul className="pb-problems" aria-label={placed ? "Problems" : "Problems here"}>
      {sorted.slice(0, LISTED).map((problem) => (
        <ProblemRow key={`${problem.path} ${problem.message}`} problem={problem} placed={placed} />
      ))}
      {sorted.length > LISTED && <li className="pb-hint">and {count(sorted.length - LISTED, "more problem")}</li>}
    </ul>
  );
}

function ProblemRow({ problem, placed }: { problem: Problem; placed?: boolean }) {
  const { step, line, fix, message, severity } = problem;
  const editable = useStudio(isEditable);
  const [fixing, setFixing] = useState(false);
  const Icon = iconOf([problem]);
  return (
    <li data-tone={toneOf([problem])}>
      <Icon role="img" aria-hidden={false} aria-label={severity} />
      <span className="pb-prose">{message}</span>
      {fix && editable && (
        <Button
          small
          icon={WandSparkles}
          disabled={fixing}
          onClick={() => {
            setFixing(true);
            send("fix", { step, edit: fix.edit }).then(() => setFixing(false));
          }}
        >
          {fix.label}
        </Button>
      )}
      <WriteToolButton problem={problem} />
      {placed && (
        <span className="pb-problem-place">
          {step && (
            <Button small kind="quiet" aria-label={`Show step ${step}`} onClick={() => revealPath(pathNow(step))}>
              #{step}
            </Button>
          )}
          {line !== null && (
            <Button small kind="quiet" onClick={() => showLine(line)}>
              line {line}
            </Button>
          )}
        </span>
      )}
    </li>
  );
}

export function ProblemCount() {
  const problems = usePart("problems");
  const errors = problems.filter(isError).length;
  const Icon = problems.length ? iconOf(problems) : CircleCheck;
  return (
    <Button small kind="quiet" data-problems={problems.length} onClick={() => showDockTab("problems")}>
      <Icon data-tone={problems.length ? toneOf(problems) : "good"} className="pb-toned" />
      {errors ? count(problems.length, "problem") : problems.length ? count(problems.length, "warning") : "No problems"}
    </Button>
  );
}

export function ProblemsTabBadge() {
  const problems = usePart("problems");
  return problems.length > 0 && <Chip tone={toneOf(problems)}>{problems.length}</Chip>;
}

const grouped = new WeakMap<Problem[], Map<string | null, Problem[]>>();

/** Grouped once for all the cards of a large plan. */
export function useProblemsOf(step: string | null) {
  return useStudio(({ parts: { problems } }) => {
    if (!problems) return undefined;
    if (!grouped.has(problems))
      grouped.set(
        problems,
        Map.groupBy(problems, (problem) => problem.step),
      );
    return grouped.get(problems)?.get(step);
  });
}

export function CardProblems({ step }: { step: string }) {
  const own = useProblemsOf(step);
  const isFolded = useUnfolding(({ unfolding }) => unfolding.get(step)?.isOpen === false);
  const all = useStudio(({ parts }) => (isFolded ? parts.problems : undefined));
  // A folded group shows the problems of the cards that it hides.
  const problems = all?.filter((each) => `${each.step}/`.startsWith(`${step}/`)) ?? own;
  if (!problems?.length) return null;
  return (
    <Chip
      tone={toneOf(problems)}
      icon={iconOf(problems)}
      role="img"
      aria-label={count(problems.length, "problem")}
      title={problems.map(({ message }) => message).join("\n")}
    >
      {problems.length}
    </Chip>
  );
}
