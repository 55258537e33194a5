/** Where a value comes from that a step in a group reads from outside. */

import { ownersOf, split } from "../model/paths";
import { recordKey, type StepRecord } from "../model/run";
import { type Scene, within } from "./parts";

export interface Outside {
  scene: Scene;
  record: StepRecord;
  /** Set if the value is that item of the group's own list. */
  item?: string;
}

/** Undefined for an input of the plan. */
export function sourceAround(inner: Scene, name: string): Outside | undefined {
  const [whole, owner] = [inner.whole, ownersOf(inner.run.prefix).at(-1)];
  if (!whole || !owner) return undefined;
  const scene = within(whole, split(inner.run.prefix.slice(0, -1))[0]);
  const group = scene.run.records.get(recordKey(owner.id, owner.lap));
  if (!group || !scene.view.cards.find((card) => card.id === owner.id)?.is_group) return undefined;
  if (name === "item" && owner.item) return { scene, record: group, item: owner.item };
  const key = [name, `${name}@all`]
    .map((each) => Object.hasOwn(group.sources, each) && group.sources[each])
    .find(Boolean);
  const record = key && scene.run.records.get(recordKey(...key));
  return record ? { scene, record } : sourceAround(scene, name);
}
