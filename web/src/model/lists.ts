import type { Condition, Summary } from "../summary.ts";
import { Shape, type Test } from "./shape.ts";

/** A list for each size. What is open in a cut are the numbers of all its rules but the last. */
export class Lists extends Shape {
  readonly ordered = true;
  readonly #lists: number[][];
  readonly #numbers = [0];

  constructor(summary: Summary) {
    super(summary);
    this.#lists = summary.curve.rules.map((size) =>
      Array.from({ length: size }, (_, at) => this.#numbers.push(at + 1) - 1)
    );
  }

  conditions(id: number): Map<number, Condition> {
    return new Map(this.nodes[id].asks?.map((asked) => [asked.feature, asked]));
  }

  path(id: number): number[] {
    return [0, id];
  }

  visible(opened: ReadonlySet<number>) {
    const rules = this.#lists.findLast(({ length }) => length <= opened.size + 1)!;
    return { nodes: rules, rules };
  }

  tests(nodes: number[]): Test[] {
    return nodes.flatMap((id) => this.nodes[id].asks!);
  }

  bestCut(place: number): Set<number> {
    return this.opening(this.#lists[place]);
  }

  opening(rules: number[]): Set<number> {
    return new Set(rules.slice(0, -1).map((id) => this.node(id)));
  }

  canOpen(id: number): boolean {
    return id > 0 && id < this.#lists.at(-1)!.length;
  }

  node(id: number): number {
    return this.#numbers[id];
  }

  isLone(id: number): boolean {
    return id <= 1;
  }

  /** With a focus: a rule's part of that class's scored rows. For the last, those are missed. */
  partOfFocus(id: number): number {
    const { label } = this.summary.focus!, { says, hits } = this.nodes[id];
    return (says === label ? hits[0] : this.tested(id) - hits[0]) /
      this.summary.classes[label].tested;
  }

  /** The rules of a rule's own list, from the top down to it. */
  downTo(id: number): number[] {
    return Array.from({ length: this.node(id) }, (_, at) => id - this.node(id) + 1 + at);
  }
}
