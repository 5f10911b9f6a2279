/** The items of `own` that are left when each item of `other` has cancelled one with the same key. */
export function surplus<Item>(
  own: readonly Item[],
  other: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  if (own.length === 0 || other.length === 0) return [...own];
  const isCancelled = canceller(other, keyOf);
  return own.filter((item) => !isCancelled(item));
}

/** A test that passes once for each of `items`, when it is given something with that item's key. */
export function canceller<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
): (item: Item) => boolean {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return (item) => {
    const key = keyOf(item);
    const left = counts.get(key) ?? 0;
    if (left > 0) counts.set(key, left - 1);
    return left > 0;
  };
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

/** Works each answer out once. */
export function cached<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key) as Value;
  };
}

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
