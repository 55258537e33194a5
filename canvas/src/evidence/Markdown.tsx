/** Text that a model may have written as Markdown. It loads nothing and runs nothing. */

import { memo, useRef } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { CopyButton } from "./CopyButton";
import { mayBeMarkdown, PLUGINS } from "./literal";
import "./markdown.css";

const COMPONENTS: Components = {
  a: ({ href, children }) => (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  table: ({ children }) => (
    <div className="pb-wide">
      <table>{children}</table>
    </div>
  ),
  pre: function Code({ children }) {
    const block = useRef<HTMLPreElement>(null);
    return (
      <div className="pb-fenced">
        <CopyButton label="Copy the code" text={() => block.current?.textContent ?? ""} />
        <pre ref={block}>{children}</pre>
      </div>
    );
  },
};

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="pb-markdown">
    {mayBeMarkdown(text) ? (
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} disallowedElements={["img"]}>
        {text}
      </ReactMarkdown>
    ) : (
      <p>{text}</p>
    )}
  </div>
));
