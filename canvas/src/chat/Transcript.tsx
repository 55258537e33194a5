/** The turns that a run remembers, to read only. The report shows this too, so it takes nothing but props. */

import { Markdown } from "../evidence/Markdown";
import { asText } from "../model/format";
import { isMapping, jsonOrText } from "../model/json";
import "./chat.css";

/** Those of a run's history, as text. There are none if its report leaves that out. */
export function messagesIn(text: string) {
  const history = jsonOrText(text);
  return Array.isArray(history) ? history.filter(isMapping) : [];
}

export function Transcript({ messages }: { messages: ReturnType<typeof messagesIn> }) {
  return (
    <div className="pb-transcript">
      {messages.map(({ role, content = "" }, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: messages never move
        <div key={at} className={role === "user" ? "pb-asked" : undefined}>
          {role === "user" ? (
            <p className="pb-bubble pb-prose">{asText(content)}</p>
          ) : (
            <Markdown text={asText(content)} />
          )}
        </div>
      ))}
    </div>
  );
}
