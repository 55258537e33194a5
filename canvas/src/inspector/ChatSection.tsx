/** The switch that makes a plan a conversation, and what that keeps from turn to turn. */

import { type Json, jsonOrText } from "../model/json";
import { usePart } from "../studio/store";
import { Choice, Labelled, LineInput, Section, Switch } from "./fields";
import { change } from "./model";

export function ChatSection() {
  const { chat, inputs } = usePart("settings");
  function set(changes: Record<string, Json>) {
    const all = { ...chat?.written, ...changes };
    const said = Object.entries(all).filter(([, value]) => value !== "" && !(Array.isArray(value) && !value.length));
    return change({ op: "set_plan", key: "chat", value: said.length > 1 ? Object.fromEntries(said) : all.input });
  }
  return (
    <Section title="Conversation">
      <Switch label="This plan is a conversation" value={chat !== null} save={(on) => change({ op: "set_chat", on })} />
      {!chat && <span className="pb-hint">Each message is then one run, and models get the earlier ones.</span>}
      {chat && (
        <>
          <div className="pb-row">
            <Labelled label="Messages go to">
              <Choice label="Input for messages" value={chat.input} save={(input) => set({ input })}>
                {[...new Set([chat.input, ...inputs.map(({ name }) => name)])].map((name) => (
                  <option key={name} value={name}>
                    #{name}
                  </option>
                ))}
              </Choice>
            </Labelled>
            <Labelled label="Turns in #history">
              <LineInput
                label="Turns in the history"
                placeholder={String(chat.turns)}
                value={String(chat.written.turns ?? "")}
                save={(text) => set({ turns: jsonOrText(text.trim()) })}
              />
            </Labelled>
          </div>
          {chat.keepable.map((name) => (
            <Switch
              key={name}
              label={`Keep #${name} for the next turn`}
              value={chat.keep.includes(name)}
              save={(on) => set({ keep: on ? [...chat.keep, name] : chat.keep.filter((each) => each !== name) })}
            />
          ))}
          {!chat.keepable.length && (
            <span className="pb-hint">A value that a step saves under a name can be kept.</span>
          )}
        </>
      )}
    </Section>
  );
}
