import type { Hunk, LinePair } from "../model/generated";
import { smallestChange } from "../text/smallestChange";
import "./versions.css";

type Line = LinePair["left"];

/** Two texts side by side, with the unchanged stretches left out. */
export function Comparison({ hunks, left, right }: { hunks: Hunk[]; left: string; right: string }) {
  return (
    <table className="pb-comparison">
      <thead>
        <tr>
          <th>{left}</th>
          <th>{right}</th>
        </tr>
      </thead>
      {hunks.map((rows) => (
        <tbody key={`${rows[0]?.left?.[0]} ${rows[0]?.right?.[0]}`}>
          {rows.map((row) => (
            <tr key={`${row.left?.[0]} ${row.right?.[0]}`}>
              <Cell line={row.left} other={row.right} Mark={row.changed ? "del" : "span"} />
              <Cell line={row.right} other={row.left} Mark={row.changed ? "ins" : "span"} />
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Cell({ line, other, Mark }: { line: Line; other: Line; Mark: "del" | "ins" | "span" }) {
  if (!line) return <td />;
  const [number, text] = line;
  const { from, to } = smallestChange(text, other?.[1] ?? text);
  return (
    <td>
      <Mark data-line={number}>
        <span>
          {text.slice(0, from)}
          <mark>{text.slice(from, to)}</mark>
          {text.slice(to)}
        </span>
      </Mark>
    </td>
  );
}
