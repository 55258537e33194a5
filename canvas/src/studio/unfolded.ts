/** The parents that are open on the Studio's canvas. The selection holds cards' names, which these turn into paths. */

import { useMemo } from "react";
import { create } from "zustand";
import { FOLDED, pathOf, type Unfolding, unfoldTo } from "../graph/unfolding";
import type { Plans } from "../model/children";
import { nameOf } from "../model/paths";
import { reveal, selectedStep, shownRun, usePart, useStudio } from "./store";

export const useUnfolding = create<{ unfolding: Unfolding }>(() => ({ unfolding: FOLDED }));

export const setUnfolding = (unfolding: Unfolding) => useUnfolding.setState({ unfolding });
export const openTo = (path: string) => setUnfolding(unfoldTo(useUnfolding.getState().unfolding, path));

export const pathNow = (name: string) =>
  pathOf(shownRun(useStudio.getState()), useUnfolding.getState().unfolding, name);

export function usePath<Name extends string | null>(name: Name): string | Name {
  const { unfolding } = useUnfolding();
  return useStudio((state) => name && pathOf(shownRun(state), unfolding, name));
}

export const useSelectedPath = () => usePath(useStudio(selectedStep));

/** Selects a step or child, and brings its card into view. */
export function revealPath(path: string, lap: number | null = null) {
  openTo(path);
  reveal(nameOf(path), lap);
}

export function usePlans(): Plans {
  const [view, inner] = [usePart("graph"), usePart("inner")];
  const drafts = useStudio(({ parts, replay }) => (replay ? undefined : parts.drafts));
  return useMemo(() => ({ view, ...inner, drafts }), [view, inner, drafts]);
}

useStudio.subscribe(({ opened, run }, before) => {
  if (opened !== before.opened) setUnfolding(FOLDED);
  // A fork has the items of its original, but any other run is followed afresh.
  else if (run?.setup.id !== before.run?.setup.id && !run?.setup.fork_of) {
    const { unfolding } = useUnfolding.getState();
    setUnfolding(new Map([...unfolding].map(([name, each]) => [name, { ...each, call: null }])));
  }
});
