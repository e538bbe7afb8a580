import { sum } from "../dom.ts";
import type { Condition, RuleNode, Summary } from "../summary.ts";

/** One of a cut's conditions, with what it explains. A tree's split counts once. */
export interface Test {
  feature: number;
  gain: number;
}

/** A whole tree or all the lists, with the look-ups that every panel needs. */
export abstract class Shape {
  readonly nodes: RuleNode[];
  readonly rows: number[];
  readonly weight: number[];
  /** Whether a rule applies only to the rows that earlier ones left. */
  abstract readonly ordered: boolean;

  constructor(readonly summary: Summary) {
    this.nodes = summary.nodes;
    this.weight = this.nodes.map(({ mix }) => sum(mix.map(([, weight]) => weight)));
    this.rows = this.nodes.map(({ rows }, id) => rows ?? this.weight[id]);
  }

  /** A node's rule, by feature. */
  abstract conditions(id: number): Map<number, Condition>;

  /** The nodes from the root down to `id`. */
  abstract path(id: number): number[];

  /** What a cut shows, from top to bottom. */
  abstract visible(opened: ReadonlySet<number>): { nodes: number[]; rules: number[] };

  /** Of a cut's visible nodes. */
  abstract tests(nodes: number[]): Test[];

  /** What is open in the best cut at one place along the curve. */
  abstract bestCut(place: number): Set<number>;

  /** What is open in the cut that has these rules. */
  abstract opening(rules: number[]): Set<number>;

  abstract canOpen(id: number): boolean;

  /** What Python calls a node. */
  abstract node(id: number): number;

  /** Whether it is the only rule of its cut. */
  abstract isLone(id: number): boolean;

  /** Beside a class in focus, "otherwise" matches nearly always, which would only flatter. */
  flagsNothing(id: number): boolean {
    return !!this.summary.focus && this.nodes[id].says !== this.summary.focus.label;
  }

  share(id: number): number {
    return this.weight[id] / this.weight[0];
  }

  /** The weight of the rows that a node's fidelity is measured on. */
  tested(id: number): number {
    return this.nodes[id].tested ?? this.nodes[id].scored;
  }

  fidelity(id: number): number {
    return this.nodes[id].hits[0] / this.tested(id);
  }

  text(id: number): string {
    return [...this.conditions(id).values()].map(({ clause }) => clause).join(" and ") ||
      (this.isLone(id) ? "always" : "otherwise");
  }

  color(id: number): string {
    return this.nodes[id].color ?? this.summary.classes[this.nodes[id].says].color;
  }

  answer(id: number): string {
    return this.nodes[id].value ?? this.summary.classes[this.nodes[id].says].name;
  }
}
