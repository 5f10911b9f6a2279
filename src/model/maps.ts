export function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, items: Iterable<Item>): void {
  const list = remembered(lists, key, () => []);
  for (const item of items) list.push(item);
}
