/** A list of chat messages, read as a conversation. */

import { useState } from "react";
import { asText, count } from "../model/format";
import type { Json } from "../model/json";
import { isMapping, type Mapping } from "../model/json";
import { Button } from "../ui/controls";
import { Markdown } from "./Markdown";
import "./messages.css";

const SHOWN_AT_FIRST = 12;
const LONGEST_TEXT = 1_500;
const FIELDS = ["role", "content", "name", "tool_calls", "tool_call_id", "id"];

const isMessage = (value: Json | undefined): value is Mapping =>
  isMapping(value) &&
  typeof value.role === "string" &&
  "content" in value &&
  Object.keys(value).every((key) => FIELDS.includes(key));

/** The first entry may be a note on those that are left out. */
export const isMessages = (value: Json): boolean =>
  Array.isArray(value) &&
  isMessage(value.at(-1)) &&
  value.every((each, at) => isMessage(each) || (!at && typeof each === "string"));

export function Messages({ messages }: { messages: Json[] }) {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const first = Math.max(0, messages.length - shown);
  return (
    <div className="pb-messages">
      {first > 0 && (
        <Button small kind="quiet" onClick={() => setShown(shown * 4)}>
          Show {count(first, "earlier message")}
        </Button>
      )}
      {messages.map(
        (each, at) =>
          at >= first &&
          // biome-ignore lint/suspicious/noArrayIndexKey: messages never move
          (isMessage(each) ? <Message key={at} message={each} /> : <i key="note">{asText(each)}</i>),
      )}
    </div>
  );
}

function Message({ message: { role, name, content, tool_calls: calls } }: { message: Mapping }) {
  const [isWhole, setWhole] = useState(false);
  const parts = Array.isArray(content) ? content : [content ?? ""];
  const text = parts.map((each) => asText(isMapping(each) && "text" in each ? (each.text ?? "") : each)).join("\n");
  const shown = isWhole ? text : text.slice(0, LONGEST_TEXT);
  return (
    <div className="pb-message" data-role={role}>
      <b>{[role, name].filter(Boolean).join(" · ")}</b>
      {shown && (role === "assistant" ? <Markdown text={shown} /> : <div className="pb-prose">{shown}</div>)}
      {shown !== text && (
        <Button small kind="quiet" onClick={() => setWhole(true)}>
          Show {count(text.length - shown.length, "more character")}
        </Button>
      )}
      {(Array.isArray(calls) ? calls : []).map((call, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: calls never move
        <code key={at}>
          → {isMapping(call) && call.name ? `${call.name}(${asText(call.args ?? {})})` : asText(call)}
        </code>
      ))}
    </div>
  );
}
