/** What the canvas's logic takes from a browser, and Node 20 lacks. */

Map.groupBy ??= <Key, Item>(items: Iterable<Item>, keyOf: (item: Item, index: number) => Key) => {
  const groups = new Map<Key, Item[]>();
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
};

Object.defineProperty(globalThis, "localStorage", { value: { getItem: () => null } });
Object.assign(globalThis, { addEventListener() {} });
