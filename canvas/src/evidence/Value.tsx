import { Check, Copy } from "lucide-react";
import { useMemo, useState } from "react";
import { asText, count } from "../model/format";
import type { Json } from "../model/plan";
import { Button, IconButton } from "../ui/controls";
import "./evidence.css";

/** Laying out megabytes of text would freeze the page. */
const SHOWN_AT_FIRST = 20_000;

/** Any value, whole and as text. */
export function Value({ value }: { value: Json }) {
  const text = useMemo(() => asText(value, 2), [value]);
  const [isWhole, setWhole] = useState(false);
  const [copied, setCopied] = useState<string | null>(null);
  const hidden = isWhole ? 0 : Math.max(0, text.length - SHOWN_AT_FIRST);
  return (
    <div className="pb-value">
      <IconButton
        small
        icon={copied === text ? Check : Copy}
        label="Copy"
        onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
      />
      <div className={typeof value === "object" ? "pb-prose pb-mono" : "pb-prose"} data-value>
        {text ? text.slice(0, text.length - hidden) : <i className="pb-hint">empty text</i>}
      </div>
      {hidden > 0 && (
        <Button small onClick={() => setWhole(true)}>
          Show {count(hidden, "more character")}
        </Button>
      )}
    </div>
  );
}
