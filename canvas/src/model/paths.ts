/**
 * How child steps are named. It mirrors `run/model/paths.py`.
 * A *path* has the lap and item of each step that owns the child (`each@2.0/ask`), and a *name* has none (`each/ask`).
 */

/** One call of a step that owns steps. `item` is empty without `for_each`. */
export interface CallKey {
  lap: number;
  item: string;
}

const SEGMENT = /^(.*?)(?:@([1-9]\d*))?(?:\.(\d+))?$/s;

export const isChild = (path: string) => path.includes("/");

/** The prefix, which is empty or ends in a slash, and the step's own id. */
export function split(path: string): [prefix: string, id: string] {
  const at = path.lastIndexOf("/") + 1;
  return [path.slice(0, at), path.slice(at)];
}

/** The calls that lead to a child, outermost first. */
export function ownersOf(path: string): (CallKey & { id: string })[] {
  return path
    .split("/")
    .slice(0, -1)
    .map((segment) => {
      const [, id = "", lap = "1", item = ""] = SEGMENT.exec(segment) ?? [];
      return { id, lap: Number(lap), item };
    });
}

export const prefixUnder = (path: string, { lap, item }: CallKey) =>
  `${path}${lap > 1 ? `@${lap}` : ""}${item && `.${item}`}/`;

export const nameOf = (path: string) => [...ownersOf(path).map(({ id }) => id), split(path)[1]].join("/");

/** The id of the top-level step that the path is, or is in. */
export const topOf = (path: string) => ownersOf(path)[0]?.id ?? path;

/** Whether the path is that of a step which the step at `owner` owns, in any lap or item and at any depth. */
export const isUnder = (path: string, owner: string) =>
  path.startsWith(owner) && /^[/@.]/.test(path.slice(owner.length));

/** Whether a name that may hold laps and items fits the path. A path without an item has not come to one yet. */
export function standsFor(name: string, path: string): boolean {
  const [segments, actual] = [name.split("/"), ownersOf(path)];
  const fits = ({ lap, item }: CallKey, at: number) =>
    (!segments[at]?.includes("@") || lap === actual[at]?.lap) &&
    (!item || !actual[at]?.item || item === actual[at]?.item);
  return nameOf(name) === nameOf(path) && ownersOf(name).every(fits);
}
