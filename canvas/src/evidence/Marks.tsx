import type { Mark } from "../model/run";
import { Chip } from "../ui/controls";

const MEANINGS: Record<Mark, string> = {
  pinned: "This output was pinned. The tool was not called.",
  sample: "This output is sample data. The tool was not called.",
  edited: "A person typed this output.",
  "edited-args": "A person changed the arguments.",
  forced: "A person chose the route.",
  reused: "This is kept from the run that was forked. The tool was not called again.",
  redacted: "The tool gave a secret of this workspace, and [secret] stands in its place.",
};

/** Says that a value is not simply what the plan gave. */
export function Marks({ marks }: { marks: Mark[] }) {
  return marks.map((mark) => (
    <Chip key={mark} tone={mark === "reused" ? "plain" : "warn"} title={MEANINGS[mark]} data-mark={mark}>
      {mark.replace("-", " ")}
    </Chip>
  ));
}
