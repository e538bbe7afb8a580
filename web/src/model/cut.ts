import { sum } from "../dom.ts";
import type { Tree } from "./tree.ts";
import { wilson } from "./wilson.ts";

export interface FeatureUse {
  feature: number;
  importance: number;
  presence: number;
}

/** The tree with some nodes folded, and every figure that follows from that. */
export interface Cut {
  /** From top to bottom: a rule, the split between it and the next, the next rule, ... */
  nodes: number[];
  rules: number[];
  fidelity: number;
  interval: [number, number] | null;
  classFidelity: number[];
  /** The features that the cut splits on, the most important first. */
  features: FeatureUse[];
}

export function makeCut(tree: Tree, opened: ReadonlySet<number>): Cut {
  const nodes = inOrder(tree, opened);
  const rules = nodes.filter((_, at) => at % 2 === 0);
  const { classes, independentRows } = tree.summary;
  const agreeing = classes.map(() => 0);
  for (const id of rules) agreeing[tree.nodes[id].says] += tree.nodes[id].agreeing;
  const fidelity = sum(agreeing) / tree.nodes[0].scored;
  return {
    nodes,
    rules,
    fidelity,
    interval: independentRows === null ? null : wilson(fidelity, independentRows),
    classFidelity: classes.map(({ scored }, label) => agreeing[label] / scored),
    features: featureUse(tree, nodes.filter((_, at) => at % 2 === 1)),
  };
}

function inOrder(tree: Tree, opened: ReadonlySet<number>): number[] {
  const nodes = [], above = [];
  for (let id = 0;;) {
    for (; opened.has(id); id += 1) above.push(id);
    nodes.push(id);
    const next = above.pop();
    if (next === undefined) return nodes;
    nodes.push(next);
    id = tree.nodes[next].split!.right;
  }
}

function featureUse(tree: Tree, splitting: number[]): FeatureUse[] {
  const splits = splitting.map((id) => tree.nodes[id].split!);
  const gained = sum(splits.map(({ gain }) => gain)) || 1;
  const uses = new Map<number, FeatureUse>();
  for (const { feature, gain } of splits) {
    const use = uses.get(feature) ?? { feature, importance: 0, presence: 0 };
    use.importance += gain / gained;
    use.presence += 1 / splits.length;
    uses.set(feature, use);
  }
  return [...uses.values()].sort((a, b) => b.importance - a.importance || b.presence - a.presence);
}
