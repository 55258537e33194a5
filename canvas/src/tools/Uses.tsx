import { useEffect, useState } from "react";
import type { PlanUse } from "../model/generated";
import { usePart } from "../studio/store";
import { request } from "../studio/transport";

/** The plans that use the saved file's tools. */
export function Uses({ name }: { name: string }) {
  const [uses, setUses] = useState<PlanUse[]>();
  const stamp = usePart("tool_files");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a save may change which tools the file has
  useEffect(() => void request("tool_uses", { name }).then(setUses, () => setUses(undefined)), [name, stamp]);
  if (!uses) return null;
  return (
    <section className="pb-stack pb-tool-uses" aria-label="Used in">
      <h3 className="pb-label">Used in</h3>
      {uses.length === 0 && <p className="pb-hint">No plan uses a tool of this file.</p>}
      {[...Map.groupBy(uses, ({ plan }) => plan)].map(([plan, own]) => (
        <div key={plan}>
          <a href={`studio?${new URLSearchParams({ plan })}`} target="_blank" rel="noreferrer">
            {plan}
          </a>
          {own.map(({ step, how, tool }) => (
            <p key={`${step} ${how} ${tool}`} className="pb-hint">
              #{step} {how} {tool}
            </p>
          ))}
        </div>
      ))}
    </section>
  );
}
