import { MessageSquare, Trash2 } from "lucide-react";
import { useState } from "react";
import type { ListedChat } from "../model/generated";
import { send } from "../studio/transport";
import { Button, IconButton } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { openChat } from "./state";

function when(seconds: number): string {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { day: "numeric", month: "short" });
}

/** Conversations to go on with, the latest first. */
export function ChatList({
  listed,
  open,
  onOpen,
}: {
  listed: ListedChat[];
  open?: string | null;
  onOpen?: () => void;
}) {
  const [doomed, setDoomed] = useState<ListedChat | null>(null);
  return (
    <nav className="pb-chat-list" aria-label="Conversations">
      {listed.map((each) => (
        <div key={each.name} className="pb-row" aria-current={each.name === open}>
          <button
            type="button"
            className="pb-row pb-grow"
            title={each.name}
            onClick={() => openChat(each.name).then(onOpen)}
          >
            <MessageSquare />
            <span className="pb-clip pb-grow">{each.title || each.name}</span>
            <time className="pb-hint">{when(each.updated)}</time>
          </button>
          <IconButton small icon={Trash2} label="Delete the conversation" onClick={() => setDoomed(each)} />
        </div>
      ))}
      {doomed && (
        <Dialog title="Delete this conversation?" onClose={() => setDoomed(null)}>
          <p className="pb-prose">"{doomed.title}" goes for good, with all its branches and their runs.</p>
          <div className="pb-actions">
            <Button
              kind="danger"
              onClick={() => send("delete_chat", { name: doomed.name }).then(() => setDoomed(null))}
            >
              Delete
            </Button>
            <Button onClick={() => setDoomed(null)}>Cancel</Button>
          </div>
        </Dialog>
      )}
    </nav>
  );
}
