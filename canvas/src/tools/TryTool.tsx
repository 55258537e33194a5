import { FlaskRound, Play } from "lucide-react";
import { type FormEvent, useRef, useState } from "react";
import { Value } from "../evidence/Value";
import { asText, duration } from "../model/format";
import type { CodeProblem, ParameterView, ToolTrialView, ToolView } from "../model/generated";
import { request } from "../studio/transport";
import { Button, Empty, Field, Notice } from "../ui/controls";

const SAMPLES: Record<string, string> = { array: '["one", "two"]', object: '{"name": "value"}' };

interface Props {
  name: string;
  text: string;
  tools: ToolView[];
  /** The tool to begin with. */
  first?: string;
  /** With the text that was tried. */
  onOutcome: (error: CodeProblem | null, text: string) => void;
  onLine: (line: number) => void;
}

/** A form from a tool's signature. It calls the code as it is typed, saved or not. */
export function TryTool({ name, text, tools, first, onOutcome, onLine }: Props) {
  const [chosen, choose] = useState(first);
  const [values, setValues] = useState<Record<string, string>>({});
  const [trial, setTrial] = useState<ToolTrialView | "calling">();
  const form = useRef<HTMLFormElement>(null);
  const tool = tools.find((each) => each.name === chosen) ?? tools[0];
  if (!tool) {
    return (
      <Empty icon={FlaskRound} title="No tool to try">
        Each function is a tool, unless its name or its file's name starts with _.
      </Empty>
    );
  }
  const bound = (parameter: string) => ({
    className: "pb-input",
    value: values[`${tool.name} ${parameter}`] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      setValues({ ...values, [`${tool.name} ${parameter}`]: target.value }),
  });
  const call = async (event: FormEvent) => {
    event.preventDefault();
    setTrial("calling");
    const typed = Object.fromEntries(tool.parameters.map((each) => [each.name, bound(each.name).value]));
    let outcome: ToolTrialView | null = null;
    try {
      await request("try_tool", { name, text, tool: tool.name, typed, others: bound("**").value });
      while (!outcome) {
        if (!form.current) return setTrial(undefined); // the editor has been closed
        outcome = await request("tool_trial");
      }
    } catch (refusal) {
      const error = { message: (refusal as Error).message, line: null, severity: "error" } as const;
      outcome = { seconds: 0, output: null, error };
    }
    setTrial(outcome);
    onOutcome(outcome.error, text);
  };
  return (
    <form ref={form} className="pb-stack" aria-label="Try the tool" onSubmit={call}>
      {tools.length > 1 && (
        <select
          className="pb-input"
          aria-label="Tool to try"
          value={tool.name}
          onChange={(event) => {
            choose(event.target.value);
            setTrial(undefined);
          }}
        >
          {tools.map((each) => (
            <option key={each.name}>{each.name}</option>
          ))}
        </select>
      )}
      {tool.parameters.map((each) => (
        <Field key={each.name} label={each.name} hint={each.description}>
          <Argument parameter={each} {...bound(each.name)} />
        </Field>
      ))}
      {tool.takes_others && (
        <Field label="Other arguments">
          <textarea placeholder="name = value" {...bound("**")} />
        </Field>
      )}
      <div className="pb-row">
        <Button type="submit" icon={Play} disabled={trial === "calling"}>
          {trial === "calling" ? "Calling…" : "Try it"}
        </Button>
        <span className="pb-hint">A real call, with all its effects.</span>
      </div>
      {typeof trial === "object" && <Outcome trial={trial} onLine={onLine} />}
    </form>
  );
}

interface ArgumentProps {
  parameter: ParameterView;
  className: string;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

function Argument({ parameter: { name, schema, required, default: usual }, ...control }: ArgumentProps) {
  const choices = Array.isArray(schema.enum) ? schema.enum : schema.type === "boolean" ? [true, false] : null;
  const hint = usual !== null ? asText(usual) : (SAMPLES[String(schema.type)] ?? (required ? "" : "optional"));
  if (!choices) return <textarea aria-label={name} rows={1} placeholder={hint} {...control} />;
  return (
    <select aria-label={name} {...control}>
      <option value="">{hint ? `(${hint})` : "Choose…"}</option>
      {choices.map((each) => (
        <option key={asText(each)}>{asText(each)}</option>
      ))}
    </select>
  );
}

function Outcome({ trial: { error, output, seconds }, onLine }: { trial: ToolTrialView; onLine: Props["onLine"] }) {
  if (error) {
    const { line, message } = error;
    return (
      <Notice tone="bad">
        {message} <LineButton line={line} onLine={onLine} />
      </Notice>
    );
  }
  return (
    <section className="pb-stack" aria-label="Output">
      <span className="pb-hint">Done in {duration({ started: 0, ended: seconds })}</span>
      <Value value={output} />
    </section>
  );
}

export function LineButton({ line, onLine }: { line: number | null; onLine: Props["onLine"] }) {
  if (line === null) return null;
  return (
    <Button small onClick={() => onLine(line)}>
      line {line}
    </Button>
  );
}
