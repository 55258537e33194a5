import { callWords, recordAt } from "../model/children";
import { ownersOf, split } from "../model/paths";
import type { Run } from "../model/run";

/** A step in a list that sets children in from their parent: its id, its parent's item, and its lap if it has several. */
export function StepLabel({ run, path, lap }: { run: Run; path: string; lap: number }) {
  const hasLaps = recordAt(run, path, 2)?.lap === 2;
  const words = callWords({ lap, item: ownersOf(path).at(-1)?.item ?? "" }, hasLaps);
  return (
    <>
      <b>#{split(path)[1]}</b>
      {words && <small> {words}</small>}
    </>
  );
}
