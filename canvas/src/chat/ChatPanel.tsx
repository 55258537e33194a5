/** A conversation with the plan, beside the canvas in the Studio and in Present. */

import { ArrowDown, History, MessagesSquare, Paperclip, SquarePen } from "lucide-react";
import { type DragEvent, Fragment, useLayoutEffect, useRef, useState } from "react";
import { SampleRunButton } from "../cases/Cases";
import { count } from "../model/format";
import type { ChatView } from "../model/generated";
import { type StudioState, usePart, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { Button, Empty, IconButton } from "../ui/controls";
import { Asked } from "./Asked";
import { ChatList } from "./ChatList";
import { Composer } from "./Composer";
import { Reply, Working } from "./Reply";
import { attach, fileInputs, openChat, useWriting } from "./state";
import "./chat.css";

const RECENT = 4;
/** How near the end, in pixels, still counts as reading the end. */
const NEAR_END = 40;

export const isChat = ({ parts }: StudioState) => Boolean(parts.chat);

export function ChatPanel() {
  const chat = usePart("chat");
  const [isListing, setListing] = useState(false);
  const [isDragging, setDragging] = useState(false);
  const shown = useStudio(({ run }) => run?.setup.id);
  if (!chat) return null;
  const title = chat.listed.find(({ name }) => name === chat.name)?.title ?? chat.name;
  const drag = (isOver: boolean) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setDragging(isOver);
    if (event.type === "drop") attach([...event.dataTransfer.files]);
  };
  return (
    <section
      className="pb-chat"
      aria-label="Chat"
      data-has-result={!shown || chat.turns.some(({ run }) => run === shown)}
      onDragOver={drag(true)}
      onDragLeave={drag(false)}
      onDrop={drag(false)}
    >
      <header className="pb-row">
        <b className="pb-clip pb-grow">{isListing ? "Conversations" : title || "New conversation"}</b>
        <IconButton
          icon={History}
          label="All conversations"
          aria-pressed={isListing}
          disabled={!chat.listed.length && !isListing}
          onClick={() => setListing(!isListing)}
        />
        <IconButton
          icon={SquarePen}
          label="New conversation"
          onClick={() => openChat().then(() => setListing(false))}
        />
      </header>
      {isListing ? (
        <div className="pb-chat-body">
          <ChatList listed={chat.listed} open={chat.name} onOpen={() => setListing(false)} />
        </div>
      ) : (
        <>
          <Thread key={chat.name} chat={chat} />
          <Composer />
        </>
      )}
      {isDragging && (
        <div className="pb-chat-drop">
          <Empty icon={Paperclip} title="Drop to attach" />
        </div>
      )}
    </section>
  );
}

function Thread({ chat }: { chat: ChatView }) {
  const sending = useWriting((state) => state.sending);
  const { turns, has_earlier } = chat;
  const { body, content, isAway, onScroll, toEnd } = useEnd(sending !== null);
  const remembered = turns.at(-1)?.remembered ?? null;
  const answered = turns.slice(0, -1).filter(({ status }) => status === "done");
  const oldest = remembered === null ? undefined : answered.at(-remembered);
  async function showEarlier() {
    const first = content.current?.querySelector(".pb-asked");
    await send("earlier_turns");
    requestAnimationFrame(() => first?.scrollIntoView({ block: "center" }));
  }
  return (
    <div className="pb-chat-body" ref={body} onScroll={onScroll}>
      <div className="pb-thread" ref={content} role="log">
        {has_earlier && (
          <Button small onClick={showEarlier}>
            Show earlier messages
          </Button>
        )}
        {turns.map((turn, at) => (
          <Fragment key={turn.run}>
            {turn === oldest && <p className="pb-chat-cut">The plan no longer sees the messages above</p>}
            <Asked turn={turn} before={turns[at - 1]} />
            <Reply turn={turn} before={turns.slice(0, at).findLast(({ sources }) => sources.length)} />
          </Fragment>
        ))}
        {sending !== null && (
          <>
            <div className="pb-asked">
              <p className="pb-bubble pb-prose">{sending}</p>
            </div>
            <div className="pb-reply">
              <Working words="Sending" />
            </div>
          </>
        )}
        {remembered !== null && <p className="pb-chat-cut">#history held only the last {count(remembered, "turn")}</p>}
        {!turns.length && sending === null && <Welcome chat={chat} />}
        {chat.sample_goes_on && <SampleRunButton label="Send the next sample message" />}
      </div>
      {isAway && <IconButton icon={ArrowDown} label="Go to the end" kind="plain" data-to-end onClick={toEnd} />}
    </div>
  );
}

function Welcome({ chat: { listed, was_deleted } }: { chat: ChatView }) {
  const view = usePart("graph");
  const usual = view.inputs.find(({ name }) => name === view.chat)?.text;
  const hint = fileInputs(view).length ? "Drop files here, and ask about them." : "Each message runs the plan once.";
  return (
    <div className="pb-welcome">
      <Empty icon={MessagesSquare} title={was_deleted ? "That conversation has been deleted" : "Start a conversation"}>
        {was_deleted ? "The next message starts a new one." : hint}
        {usual && (
          <Button onClick={() => useWriting.setState({ draft: usual })}>
            <span className="pb-clip">{usual}</span>
          </Button>
        )}
      </Empty>
      {listed.length > 0 && <ChatList listed={listed.slice(0, RECENT)} />}
    </div>
  );
}

/** Follows the end as it grows, unless the person has scrolled away to read. It opens at the reply on the canvas. */
function useEnd(isSending: boolean) {
  const [body, content] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const place = useRef({ follows: true, top: 0 });
  const [isAway, setAway] = useState(false);
  function toEnd() {
    place.current.follows = true;
    body.current?.scrollTo(0, body.current.scrollHeight);
  }
  function onScroll() {
    const { scrollHeight, scrollTop, clientHeight } = body.current as HTMLElement;
    // Growth alone moves the end out of sight too, but never scrolls up.
    const follows =
      scrollHeight - scrollTop - clientHeight < NEAR_END || (place.current.follows && scrollTop >= place.current.top);
    place.current = { follows, top: scrollTop };
    setAway(!follows);
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: it reads nothing but refs
  useLayoutEffect(() => {
    const shown = content.current?.querySelector("article[aria-current=true]:not(:last-of-type)");
    place.current.follows = !shown;
    shown?.previousElementSibling?.scrollIntoView();
    const observer = new ResizeObserver(() => place.current.follows && toEnd());
    for (const each of [body.current, content.current]) observer.observe(each as HTMLElement);
    return () => observer.disconnect();
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it reads nothing but refs
  useLayoutEffect(() => {
    if (isSending) toEnd();
  }, [isSending]);
  return { body, content, isAway, onScroll, toEnd };
}
