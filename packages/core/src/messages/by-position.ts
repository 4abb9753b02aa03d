/**
 * Maps lists that come again, often longer, as a conversation does. `make` is given what it made for the same place in
 * the last list that began with the same object. One weak key a list costs the collector far less than one an item.
 */
export function byPosition<Item extends object, Made>(
  make: (item: Item, before: Made | undefined, index: number) => Made,
): (list: readonly Item[]) => readonly Made[] {
  const last = new WeakMap<Item, readonly Made[]>();
  return (list) => {
    const [first] = list;
    if (!first) return [];
    const before = last.get(first);
    const made = list.map((item, index) => make(item, before?.[index], index));
    last.set(first, made);
    return made;
  };
}
