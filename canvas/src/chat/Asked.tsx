/** A person's message, which they can edit, and the way to its other versions. */

import { ChevronLeft, ChevronRight, Pencil } from "lucide-react";
import { useState } from "react";
import { Prose, Unloaded, useWhole } from "../evidence/Whole";
import { FileChip } from "../files/FileView";
import type { TurnView } from "../model/generated";
import { useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { Button, IconButton } from "../ui/controls";
import { MessageBox } from "./MessageBox";
import { sendInstead, useWriting } from "./state";

const filesIn = (turn?: TurnView) => Object.values(turn?.files ?? {}).flat();
const stopEditing = () => useWriting.setState({ editing: null });

export function Asked({ turn, before }: { turn: TurnView; before?: TurnView }) {
  const isEditing = useWriting(({ editing }) => editing === turn.run);
  const fresh = filesIn(turn).filter((file) => !filesIn(before).some((each) => each.$file === file.$file));
  return (
    <div className="pb-asked">
      {fresh.length > 0 && (
        <div className="pb-attachments">
          {fresh.map((file) => (
            <FileChip key={file.$file} file={file} />
          ))}
        </div>
      )}
      {isEditing ? (
        <Editor turn={turn} />
      ) : (
        <>
          <div className="pb-bubble-row">
            <IconButton
              small
              icon={Pencil}
              label="Edit the message"
              onClick={() => useWriting.setState({ editing: turn.run })}
            />
            <div className="pb-bubble pb-prose" data-message>
              <Prose text={turn.message} />
            </div>
          </div>
          <Branches turn={turn} />
        </>
      )}
    </div>
  );
}

function Editor({ turn }: { turn: TurnView }) {
  const [whole, [typed, setText]] = [useWhole(turn.message, true), useState<string>()];
  const text = typed ?? whole.value;
  const starting = useStudio((state) => state.starting);
  const submit = () => starting || sendInstead(turn.run, text);
  return (
    <div className="pb-composer">
      {whole.isPreview ? (
        <Unloaded whole={whole} />
      ) : (
        <MessageBox
          autoFocus
          aria-label="Edited message"
          value={text}
          onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
          onChange={setText}
          onSend={submit}
          onEscape={stopEditing}
        />
      )}
      <div className="pb-row">
        <span className="pb-hint pb-grow">This starts a branch. The old one stays.</span>
        <Button small onClick={stopEditing}>
          Cancel
        </Button>
        <Button small kind="primary" disabled={starting || !text.trim()} onClick={submit}>
          Send
        </Button>
      </div>
    </div>
  );
}

function Branches({ turn: { run, branches } }: { turn: TurnView }) {
  if (branches.length < 2) return null;
  const at = branches.indexOf(run);
  const to = (other?: string) => ({ disabled: !other, onClick: () => other && send("show_branch", { run: other }) });
  return (
    <div className="pb-branches pb-hint">
      <IconButton small icon={ChevronLeft} label="Earlier branch" {...to(branches[at - 1])} />
      {at + 1} / {branches.length}
      <IconButton small icon={ChevronRight} label="Later branch" {...to(branches[at + 1])} />
    </div>
  );
}
