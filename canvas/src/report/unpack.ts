/** Reads what `export/report/packing.py` writes. */

import { asText } from "../model/format";
import type { ReportData } from "../model/generated";
import { type Json, parseJson } from "../model/json";

/** As in `store/copies.py`, a copy is `NUMBER,START,END` between two of these. */
const COPY = "\x1f";

type Path = (string | number)[];

export function unpack(data: string, lines: string): ReportData {
  const { lines: paths, ...read } = parseJson<ReportData & { lines: Path[] }>(data);
  const [bodies, texts] = [lines.split("\n"), [] as string[]];
  for (const [number, path] of paths.entries()) {
    texts[number] = "";
    for (const [at, part] of (bodies[number] as string).split(COPY).entries()) {
      const [source = 0, start, end] = at % 2 ? part.split(",").map(Number) : [];
      texts[number] += at % 2 ? (texts[source] as string).slice(start, end) : part;
    }
    const value = parseJson(texts[number]);
    const holder = path.slice(0, -1).reduce((outer, key) => outer[key] as never, read as Record<string, Json>);
    holder[path.at(-1) as string] = path[1] === "inputs" ? asText(value) : value;
  }
  return read;
}
