/** Something that waits for others, which it knows by name. */
interface Node {
  readonly name: string;
  readonly dependencies: readonly string[];
}

/** Depth first with a stack of its own, since a chain can be longer than the call stack is deep. */
function walk<Each extends Node>(nodes: readonly Each[]): { readonly order: Each[]; readonly cycle?: string[] } {
  const unseen = new Map(nodes.map((node) => [node.name, node]));
  const open = new Set<string>();
  const order: Each[] = [];
  const stack: { readonly node: Each; next: number }[] = [];
  const enter = (name: string): void => {
    const node = unseen.get(name);
    if (!node) return;
    unseen.delete(name);
    open.add(name);
    stack.push({ node, next: 0 });
  };
  for (const { name } of nodes) {
    enter(name);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const needed = top.node.dependencies[top.next++];
      if (needed === undefined) {
        stack.pop();
        open.delete(top.node.name);
        order.push(top.node);
      } else if (open.has(needed)) {
        const path = [...open];
        return { order, cycle: [...path.slice(path.indexOf(needed)), needed] };
      } else enter(needed);
    }
  }
  return { order };
}

/** The nodes as they were given, except that each comes after what it depends on. */
export const inOrder = <Each extends Node>(nodes: readonly Each[]): Each[] => walk(nodes).order;

/** The names that occur more than once. */
export function repeatedIn(named: readonly { readonly name: string }[]): string[] {
  const seen = new Set<string>();
  return [...new Set(named.map(({ name }) => name).filter((name) => seen.has(name) || !seen.add(name)))];
}

/** Why a graph cannot be run: repeated names, unknown dependencies and a cycle. */
export function graphProblems(nodes: readonly Node[]): string[] {
  const names = new Set(nodes.map(({ name }) => name));
  const { cycle } = walk(nodes);
  return [
    ...repeatedIn(nodes).map((name) => `the name "${name}" is repeated`),
    ...nodes.flatMap(({ name, dependencies }) =>
      dependencies
        .filter((needed) => !names.has(needed))
        .map((needed) => `"${name}" has the unknown dependency "${needed}"`),
    ),
    ...(cycle ? [`the dependencies form a cycle (${cycle.join(' -> ')})`] : []),
  ];
}

/** The nodes that nothing depends on. */
export function endsOf<Each extends Node>(nodes: readonly Each[]): Each[] {
  const needed = new Set(nodes.flatMap(({ dependencies }) => dependencies));
  return nodes.filter(({ name }) => !needed.has(name));
}

/** The root of a graph that is a tree: the one node that all others come from, or all lead to. */
export function rootOf<Each extends Node>(nodes: readonly Each[]): Each | undefined {
  const edges = nodes.reduce((sum, { dependencies }) => sum + new Set(dependencies).size, 0);
  if (edges !== nodes.length - 1) return undefined;
  const starts = nodes.filter(({ dependencies }) => dependencies.length === 0);
  return [endsOf(nodes), starts].find((tips) => tips.length === 1)?.[0];
}

/** The topology that fits subtasks: `PARALLEL` if all are independent, `SEQUENTIAL` for one chain, else `HIERARCHICAL`. */
export function selectTopology(subTasks: readonly Node[]): 'PARALLEL' | 'SEQUENTIAL' | 'HIERARCHICAL' {
  if (subTasks.every(({ dependencies }) => dependencies.length === 0)) return 'PARALLEL';
  const order = inOrder(subTasks);
  const chained = order.slice(0, -1).every(({ name }, index) => order[index + 1]?.dependencies.includes(name));
  return chained && order.length === subTasks.length ? 'SEQUENTIAL' : 'HIERARCHICAL';
}
