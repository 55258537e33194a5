/** Where the next message is written, with the files that go with it. */

import { ArrowUp, LoaderCircle, Paperclip, Square } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { FileChip } from "../files/FileView";
import type { PlanInput } from "../model/plan";
import { usePart, useStudio } from "../studio/store";
import { send } from "../studio/transport";
import { IconButton, Notice } from "../ui/controls";
import { below, Menu, type Point } from "../ui/overlays";
import { MessageBox } from "./MessageBox";
import { attach, fileInputs, filesOf, isBusy, sendDraft, setFiles, useWriting } from "./state";

export function Composer() {
  const [view, chat] = [usePart("graph"), usePart("chat")];
  const draft = useWriting((state) => state.draft);
  const [busy, starting] = [useStudio(isBusy), useStudio((state) => state.starting)];
  const refusal = useStudio((state) => state.refusal);
  const [last, inputs] = [chat?.turns.at(-1), fileInputs(view)];
  const { label, help } = view.inputs.find(({ name }) => name === view.chat) ?? {};
  const box = useRef<HTMLTextAreaElement>(null);
  const isNew = !chat?.name;
  const wasNew = useRef(isNew);
  // Not as the panel opens, when the keys may still be meant for the canvas.
  useLayoutEffect(() => {
    if (isNew && !wasNew.current) box.current?.focus();
    wasNew.current = isNew;
  }, [isNew]);
  return (
    <footer>
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      <div className="pb-composer">
        {inputs.length > 0 && <Attachments inputs={inputs} />}
        <div className="pb-row">
          {inputs.length > 0 && <AttachButton inputs={inputs} />}
          <MessageBox
            ref={box}
            aria-label="Message"
            placeholder={help || label || "Send a message"}
            value={draft}
            onChange={(text) => useWriting.setState({ draft: text })}
            onSend={sendDraft}
            onEscape={() => box.current?.blur()}
            onPaste={(event) => {
              // A copy from a spreadsheet or a document brings a picture of itself along with its text.
              const { files, types } = event.clipboardData;
              if (!files.length || types.includes("text/plain")) return;
              event.preventDefault();
              attach([...files]);
            }}
          />
          {busy && last ? (
            <IconButton
              icon={Square}
              label="Stop the reply"
              kind="primary"
              onClick={() => send("stop_turn", { run: last.run })}
            />
          ) : (
            <IconButton
              icon={ArrowUp}
              label="Send the message"
              kind="primary"
              disabled={starting || !draft.trim()}
              onClick={() => {
                sendDraft();
                box.current?.focus();
              }}
            />
          )}
        </div>
      </div>
    </footer>
  );
}

/** A file stays with the conversation until it is taken off here. */
function Attachments({ inputs }: { inputs: PlanInput[] }) {
  const [{ attached, uploading }, state] = [useWriting(), useStudio()];
  return (
    <section className="pb-attachments" aria-label="Attached files">
      {inputs.flatMap(({ name }) => {
        const files = filesOf(name, state, attached);
        return files.map((file) => (
          <FileChip
            key={name + file.$file}
            file={file}
            onRemove={() =>
              setFiles(
                name,
                files.filter((each) => each !== file),
              )
            }
          />
        ));
      })}
      {uploading.length > 0 && (
        <div className="pb-file pb-row">
          <LoaderCircle className="pb-spin" />
          <span className="pb-clip">{uploading.join(", ")}</span>
        </div>
      )}
    </section>
  );
}

function AttachButton({ inputs }: { inputs: PlanInput[] }) {
  const picker = useRef<HTMLInputElement>(null);
  const target = useRef<PlanInput>(undefined);
  const [menu, setMenu] = useState<Point | null>(null);
  const pick = (input: PlanInput | undefined) => {
    target.current = input;
    picker.current?.click();
  };
  const items = inputs.map((each) => ({ label: each.label || each.name, icon: Paperclip, act: () => pick(each) }));
  return (
    <>
      <IconButton
        icon={Paperclip}
        label="Attach files"
        onClick={(event) => (inputs.length > 1 ? setMenu(below(event.currentTarget)) : pick(inputs[0]))}
      />
      <input
        ref={picker}
        type="file"
        hidden
        multiple={inputs.some(({ type }) => type === "files")}
        onChange={({ target: element }) => {
          attach([...(element.files ?? [])], target.current);
          element.value = "";
        }}
      />
      {menu && <Menu at={menu} items={items} onClose={() => setMenu(null)} />}
    </>
  );
}
