// Sorting, grouping and removing duplicates.
let collator: Intl.Collator | undefined;

function byName(a: string, b: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a, b);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function sortedNames(names: Iterable<string>): string[] {
  return unique(names).sort(byName);
}

export type Group<T> = [T, ...T[]];

export function addToGroup<T, Key>(groups: Map<Key, Group<T>>, key: Key, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Groups come in the order in which their first items do. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, Group<T>> {
  const groups = new Map<Key, Group<T>>();
  for (const item of items) addToGroup(groups, keyOf(item), item);
  return groups;
}

/** Groups of items that agree in every part of their key. */
export function listGroups<T>(items: Iterable<T>, keyOf: (item: T) => unknown): Group<T>[] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
}

/** `first`, and each number up to `last` that is a multiple of `step` further on. */
export const countFrom = (first: number, last: number, step = 1): number[] =>
  Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
