/** Dagre recurses along a plan's paths, and a deep plan would overflow the stack. */

import type { Link } from "./links";

const COLUMNS_IN_A_SLICE = 300;

/** The cards in slices of a few hundred columns, from left to right. Most plans are one slice. */
export function slicesOf(ids: string[], links: Link[]): string[][] {
  const leaving = Map.groupBy(links, ([source]) => source);
  const awaited = new Map([...Map.groupBy(links, ([, target]) => target)].map(([id, { length }]) => [id, length]));
  const [depths, placed] = [new Map<string, number>(), new Set<string>()];
  // Only a cycle, which a broken plan may have, leaves cards that the first ones do not lead to.
  for (const first of [...ids.filter((id) => !awaited.has(id)), ...ids]) {
    const ready = [first];
    for (const id of ready) {
      if (placed.size === placed.add(id).size) continue;
      for (const [, target] of leaving.get(id) ?? []) {
        if (placed.has(target)) continue;
        depths.set(target, Math.max(depths.get(target) ?? 0, (depths.get(id) ?? 0) + 1));
        awaited.set(target, (awaited.get(target) ?? 0) - 1);
        if (!awaited.get(target)) ready.push(target);
      }
    }
  }
  const slices = Map.groupBy(ids, (id) => Math.floor((depths.get(id) ?? 0) / COLUMNS_IN_A_SLICE));
  return [...slices].sort(([a], [b]) => a - b).map(([, slice]) => slice);
}
