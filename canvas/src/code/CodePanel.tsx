import { Code, Copy, Download, Image, Maximize2, Workflow } from "lucide-react";
import { useEffect, useState } from "react";
import { toast, usePart } from "../studio/store";
import { type Fields, request, send } from "../studio/transport";
import { Button, Empty, IconButton } from "../ui/controls";
import { download } from "../ui/download";
import { Dialog } from "../ui/overlays";
import { Source } from "./Source";
import "./code.css";

const TYPES = { langgraph: "application/zip", svg: "image/svg+xml", mermaid: "text/plain" };
/** The server answers in order, so code that is made for every edit of a burst would hold the next one up. */
const SETTLE_MS = 250;

export async function save(form: Fields<"export">["form"]) {
  const file = await send("export", { form });
  const bytes = Uint8Array.from(atob(file?.base64 ?? ""), (letter) => letter.charCodeAt(0));
  if (file) download(file.name, bytes, TYPES[form]);
}

async function copy(source: string) {
  try {
    await navigator.clipboard.writeText(source);
    toast("Copied graph.py.", "plain");
  } catch {
    toast("The browser does not let this page copy. Select the code, and copy it by hand.", "bad");
  }
}

/** graph.py, or why there is none. It follows the plan for as long as the tab is open. */
function useCode() {
  const [{ text }, tools] = [usePart("text"), usePart("tools")];
  const [code, setCode] = useState<{ source?: string; refusal?: string }>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: the server writes it from the text and the tools
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const made = await request("code").then(
        (source) => ({ source }),
        (error: Error) => ({ refusal: error.message }),
      );
      if (isCurrent) setCode(made);
    }, SETTLE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [text, tools]);
  return code;
}

export function CodePanel() {
  const { source, refusal } = useCode();
  const isDrawable = usePart("graph").cards.length > 0;
  const [isLarge, setLarge] = useState(false);
  const project = (
    <Button small kind="primary" icon={Download} disabled={!source} onClick={() => save("langgraph")}>
      LangGraph project
    </Button>
  );
  return (
    <div className="pb-code">
      {source ? (
        <Source text={source} />
      ) : (
        <Empty icon={Code} title={refusal ? "No code yet" : "Writing graph.py…"}>
          {refusal}
        </Empty>
      )}
      <div className="pb-code-actions">
        <div className="pb-row">
          <span className="pb-mono pb-grow">graph.py</span>
          <IconButton small icon={Copy} label="Copy graph.py" disabled={!source} onClick={() => copy(source ?? "")} />
          <IconButton small icon={Maximize2} label="Enlarge" disabled={!source} onClick={() => setLarge(true)} />
        </div>
        {project}
        <span className="pb-hint">A zip with its tools. It runs without Planboard.</span>
        <div className="pb-row">
          <Button small icon={Image} disabled={!isDrawable} title="Download a picture" onClick={() => save("svg")}>
            SVG
          </Button>
          <Button small icon={Workflow} disabled={!isDrawable} title="Download a chart" onClick={() => save("mermaid")}>
            Mermaid
          </Button>
        </div>
      </div>
      {isLarge && source && (
        <Dialog title="graph.py" width={1040} onClose={() => setLarge(false)}>
          <Source text={source} />
          <div className="pb-actions">{project}</div>
        </Dialog>
      )}
    </div>
  );
}
