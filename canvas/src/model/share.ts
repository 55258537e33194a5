const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** `next`, with each part that equals its place in `previous` taken from there, so that React can skip it. */
export function share<T>(previous: unknown, next: T): T {
  if (previous === next || !isObject(previous) || !isObject(next)) return next;
  if (Array.isArray(previous) !== Array.isArray(next)) return next;
  const known = Object.keys(previous);
  const entries = Object.entries(next).map(([key, value]) => [key, share(previous[key], value)] as const);
  const same =
    known.length === entries.length &&
    entries.every(([key, value], at) => key === known[at] && value === previous[key]);
  if (same) return previous as T;
  return (Array.isArray(next) ? entries.map(([, value]) => value) : Object.fromEntries(entries)) as T;
}
