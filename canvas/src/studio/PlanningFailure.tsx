import { RotateCw } from "lucide-react";
import { useState } from "react";
import { Button, Notice } from "../ui/controls";
import { send } from "./transport";

/** The server keeps the task as it is reworded, so that it outlasts the page. */
export function PlanningFailure({ task, error }: { task: string; error: string | null }) {
  const [text, setText] = useState(task);
  const reword = (typed: string) => {
    setText(typed);
    send("keep_task", { task: typed });
  };
  const openSettings = () => send("keep_task", { task: text }).then(() => location.assign("settings"));
  const settings = (
    <Button small onClick={openSettings}>
      Open Settings
    </Button>
  );
  return (
    <>
      <Notice tone="bad" actions={settings}>
        {error}
      </Notice>
      <div className="pb-row pb-pad">
        <textarea
          className="pb-input"
          aria-label="Task"
          rows={1}
          value={text}
          onChange={(event) => reword(event.target.value)}
        />
        <Button kind="primary" icon={RotateCw} onClick={() => send("plan_again", { task: text })}>
          Plan again
        </Button>
      </div>
    </>
  );
}
