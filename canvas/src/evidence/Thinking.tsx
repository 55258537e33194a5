import { Brain } from "lucide-react";
import { Chip } from "../ui/controls";
import "./thinking.css";

/** The end of a model's reasoning so far, on one line. */
export function Thinking({ text }: { text: string }) {
  return (
    <div className="pb-thinking">
      <Chip icon={Brain}>thinking</Chip>
      <div>
        <i>{text}</i>
      </div>
    </div>
  );
}
