import { type Condition, inRuns, type Summary } from "../summary.ts";
import { Shape, type Test } from "./shape.ts";

export class Tree extends Shape {
  readonly ordered = false;
  readonly parent: number[] = [-1];
  readonly depth: number[] = [0];
  readonly #conditions: Map<number, Condition>[] = [];

  constructor(summary: Summary) {
    super(summary);
    this.nodes.forEach(({ split }, id) => {
      for (const child of split ? [id + 1, split.right] : []) {
        this.parent[child] = id;
        this.depth[child] = this.depth[id] + 1;
      }
    });
  }

  /** A lower condition on a feature includes those above it. */
  conditions(id: number): Map<number, Condition> {
    if (!id) return new Map();
    const above = this.parent[id];
    return this.#conditions[id] ??= new Map(this.conditions(above))
      .set(this.nodes[above].split!.feature, this.nodes[id].condition!);
  }

  path(id: number): number[] {
    const path = [];
    for (let at = id; at >= 0; at = this.parent[at]) path.push(at);
    return path.reverse();
  }

  /** A rule, the split between it and the next, the next rule, ... */
  visible(opened: ReadonlySet<number>) {
    const nodes = [], above = [];
    for (let id = 0;;) {
      for (; opened.has(id); id += 1) above.push(id);
      nodes.push(id);
      const next = above.pop();
      if (next === undefined) return { nodes, rules: nodes.filter((_, at) => at % 2 === 0) };
      nodes.push(next);
      id = this.nodes[next].split!.right;
    }
  }

  tests(nodes: number[]): Test[] {
    return nodes.filter((_, at) => at % 2).map((id) => this.nodes[id].split!);
  }

  bestCut(place: number): Set<number> {
    const opened = new Set<number>();
    this.nodes.forEach(({ flips }, id) => flips && inRuns(flips, place) && opened.add(id));
    return opened;
  }

  opening(rules: number[]): Set<number> {
    return new Set(rules.flatMap((id) => this.path(id).slice(0, -1)));
  }

  canOpen(id: number): boolean {
    return !!this.nodes[id]?.split;
  }

  node(id: number): number {
    return id;
  }

  isLone(id: number): boolean {
    return id === 0;
  }
}
