import "./versions.css";

type Line = [number: number, text: string] | null;
export type Hunk = { changed: boolean; left: Line; right: Line }[];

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
              <Cell line={row.left} Mark={row.changed ? "del" : "span"} />
              <Cell line={row.right} Mark={row.changed ? "ins" : "span"} />
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Cell({ line, Mark }: { line: Line; Mark: "del" | "ins" | "span" }) {
  return <td>{line && <Mark data-line={line[0]}>{line[1]}</Mark>}</td>;
}
