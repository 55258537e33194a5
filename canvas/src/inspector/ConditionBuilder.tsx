/** A condition as rows of tests, all of which must hold. `not` and `any` hold further conditions. */

import { Plus, X } from "lucide-react";
import { useState } from "react";
import { asText } from "../model/format";
import { isMapping, jsonOrText } from "../model/json";
import type { Json } from "../model/plan";
import { usePart } from "../studio/store";
import { Button, IconButton } from "../ui/controls";
import { Choice, TextBox } from "./fields";
import { type Condition, report, type Save } from "./model";

type Operand = "text" | "number" | "code" | "json" | "tool" | "truth" | "condition" | "conditions";

const TESTS: Record<string, { words: string; operand: Operand; example?: string }> = {
  equals: { words: "equals", operand: "text", example: "a value" },
  contains: { words: "contains", operand: "text", example: "some text" },
  matches: { words: "matches", operand: "text", example: "a regular expression" },
  empty: { words: "is empty", operand: "truth" },
  gt: { words: "more than", operand: "number" },
  ge: { words: "at least", operand: "number" },
  lt: { words: "less than", operand: "number" },
  le: { words: "at most", operand: "number" },
  schema: { words: "fits schema", operand: "json" },
  python: { words: "Python", operand: "code", example: "len(value) > 3" },
  tool: { words: "passes tool", operand: "tool" },
  judge: { words: "model judges", operand: "text", example: "It is polite" },
  not: { words: "not", operand: "condition" },
  any: { words: "any of", operand: "conditions" },
};

const BLANK: Condition = { equals: "" };

/** An inner condition may be a bare value, which is short for one test. */
function expand(condition: Json): Condition {
  if (isMapping(condition)) return condition;
  return { [typeof condition === "string" && /^\s*lambda\b/.test(condition) ? "python" : "equals"]: condition };
}

/** What a test starts with, keeping what it can of the test that it replaces. */
function startOf(key: string, [oldKey, old]: [string, Json]): Json {
  const kind = TESTS[key]?.operand;
  if (kind === "condition") return { [oldKey]: old };
  if (kind === "conditions") return [{ [oldKey]: old }];
  if (kind === "json") return { type: "object" };
  if (kind === "truth") return true;
  const text = typeof old === "object" || oldKey === "empty" ? "" : asText(old);
  if (kind === "number") return text.startsWith("#") ? text : Number(text) || 0;
  return kind === "tool" ? "" : text;
}

interface Props {
  /** Tells its controls from those of other conditions, for a screen reader. */
  name: string;
  condition: Condition;
  save: Save<Condition>;
}

export function ConditionBuilder({ name, condition, save }: Props) {
  const [wantsSubject, setWantsSubject] = useState(false);
  const { of: subject, ...tests } = condition;
  const entries = Object.entries(tests);
  const saveTests = (changed: [string, Json][], of = subject) =>
    save(Object.fromEntries(of === undefined || of === "" ? changed : [["of", of], ...changed]));
  const unused = ["contains", "lt", "gt", ...Object.keys(TESTS)].find((key) => !(key in tests));
  const showsSubject = wantsSubject || subject !== undefined;
  return (
    <div className="pb-condition">
      {showsSubject && (
        <div className="pb-test">
          <span className="pb-hint">the value of</span>
          <TextBox
            tested
            label={`${name} subject`}
            placeholder="#E1.score"
            value={asText(subject ?? "")}
            save={(text) => saveTests(entries, text)}
          />
        </div>
      )}
      {entries.map(([key, operand], at) => {
        const label = at ? `${name} and ${at + 1}` : name;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps the focus when its test is changed
          <div className="pb-test" key={at}>
            <Choice
              label={`${label} test`}
              value={key}
              save={(chosen) => saveTests(entries.with(at, [chosen, startOf(chosen, [key, operand])]))}
            >
              {!(key in TESTS) && <option>{key}</option>}
              {Object.entries(TESTS).map(([each, { words }]) => (
                <option key={each} value={each} disabled={each !== key && each in tests}>
                  {words}
                </option>
              ))}
            </Choice>
            <OperandField
              name={label}
              test={key}
              value={operand}
              save={(value) => saveTests(entries.with(at, [key, value]))}
            />
            {entries.length > 1 && (
              <IconButton
                small
                icon={X}
                label={`Remove ${label} test`}
                onClick={() => report(saveTests(entries.toSpliced(at, 1)))}
              />
            )}
          </div>
        );
      })}
      <div className="pb-additions">
        {unused && (
          <Button
            small
            kind="quiet"
            icon={Plus}
            onClick={() => report(saveTests([...entries, [unused, startOf(unused, ["equals", ""])]]))}
          >
            and
          </Button>
        )}
        {!showsSubject && (
          <Button small kind="quiet" onClick={() => setWantsSubject(true)}>
            test another value
          </Button>
        )}
      </div>
    </div>
  );
}

function OperandField({ name, test, value, save }: { name: string; test: string; value: Json; save: Save<Json> }) {
  const tools = usePart("tools");
  const { operand = "json", example } = TESTS[test] ?? {};
  const label = `${name} value`;
  if (operand === "condition") {
    return (
      <div className="pb-nested">
        <ConditionBuilder name={`${name} not`} condition={expand(value)} save={save} />
      </div>
    );
  }
  if (operand === "conditions")
    return <Alternatives name={name} conditions={Array.isArray(value) ? value : []} save={save} />;
  if (operand === "truth") {
    return (
      <Choice label={label} value={asText(value)} save={(chosen) => save(chosen === "true")}>
        {typeof value !== "boolean" && <option value={asText(value)}>Choose…</option>}
        <option value="true">yes</option>
        <option value="false">no</option>
      </Choice>
    );
  }
  if (operand === "tool") {
    return (
      <Choice label={label} value={asText(value)} save={save}>
        {!tools.some((tool) => tool.name === value) && (
          <option value={asText(value)}>{asText(value) || "Choose…"}</option>
        )}
        {tools.map((tool) => (
          <option key={tool.name}>{tool.name}</option>
        ))}
      </Choice>
    );
  }
  const isText = operand === "code" || (operand === "text" && typeof value === "string");
  return (
    <TextBox
      tested
      label={label}
      placeholder={example}
      mono={operand === "code" || operand === "json" || test === "matches"}
      literal={operand === "code"}
      value={asText(value)}
      save={(text) => save(isText ? text : jsonOrText(text))}
    />
  );
}

function Alternatives({ name, conditions, save }: { name: string; conditions: Json[]; save: Save<Json> }) {
  return (
    <div className="pb-nested">
      {conditions.map((condition, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: alternatives have no identity but their place
        <div className="pb-test" key={at}>
          <ConditionBuilder
            name={`${name} option ${at + 1}`}
            condition={expand(condition)}
            save={(changed) => save(conditions.with(at, changed))}
          />
          {conditions.length > 1 && (
            <IconButton
              small
              icon={X}
              label={`Remove ${name} option ${at + 1}`}
              onClick={() => report(save(conditions.toSpliced(at, 1)))}
            />
          )}
        </div>
      ))}
      <div>
        <Button small kind="quiet" icon={Plus} onClick={() => report(save([...conditions, BLANK]))}>
          or
        </Button>
      </div>
    </div>
  );
}
