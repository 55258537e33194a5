import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../ui/controls";

const SHOWN_MS = 2000;

/** Copies a text, and gives it back for a moment so that the page can say so. */
export function useCopy(): [string | null, (text: string) => void] {
  const [copied, setCopied] = useState<{ text: string } | null>(null);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(null), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  return [copied?.text ?? null, (text) => navigator.clipboard.writeText(text).then(() => setCopied({ text }))];
}

export function CopyButton({ label = "Copy", text }: { label?: string; text: () => string }) {
  const [copied, copy] = useCopy();
  return <IconButton small icon={copied === null ? Copy : Check} label={label} onClick={() => copy(text())} />;
}
