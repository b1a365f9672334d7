/** All that the roots lead to, each after what it leads to, unless that closes a circle. */
export function postorder<Node>(roots: Iterable<Node>, nextOf: (node: Node) => Node[]): Node[] {
  const order: Node[] = [];
  const seen = new Set<Node>();
  const path: { node: Node; pending: Node[] }[] = [];
  const enter = (node: Node) => {
    if (seen.has(node)) return;
    seen.add(node);
    path.push({ node, pending: nextOf(node).reverse() });
  };
  for (const root of roots) {
    for (enter(root); path.length > 0;) {
      const { pending } = path[path.length - 1];
      if (pending.length > 0) enter(pending.pop()!);
      else order.push(path.pop()!.node);
    }
  }
  return order;
}
