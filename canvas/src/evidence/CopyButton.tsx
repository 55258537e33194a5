import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../ui/controls";

const SHOWN_MS = 2000;

type Copied = string | Promise<string>;

/** A browser lets a page copy only during a click, so text that has yet to come is handed over as a promise. */
async function write(text: Copied) {
  if (typeof text === "string") await navigator.clipboard.writeText(text);
  else {
    const blob = text.then((each) => new Blob([each], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  }
  return text;
}

/** Copies a text, and gives it back for a moment so that the page can say so. */
export function useCopy(): [string | null, (text: Copied) => void] {
  const [copied, setCopied] = useState<{ text: string } | null>(null);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(null), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  // Whatever fetches a text says why it could not.
  const copy = (text: Copied) =>
    write(text).then(
      (text) => setCopied({ text }),
      () => setCopied(null),
    );
  return [copied?.text ?? null, copy];
}

export function CopyButton({ label = "Copy", text }: { label?: string; text: () => Copied }) {
  const [copied, copy] = useCopy();
  return <IconButton small icon={copied === null ? Copy : Check} label={label} onClick={() => copy(text())} />;
}
