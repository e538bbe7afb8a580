import { sum } from "../dom.ts";
import { effectiveRows, r2Interval, wilson } from "./interval.ts";
import type { Catch } from "../summary.ts";
import type { Shape, Test } from "./shape.ts";

export interface FeatureUse {
  feature: number;
  importance: number;
  presence: number;
}

/** The tree with some nodes folded or one of the lists, and every figure that follows from that. */
export interface Cut {
  /** From top to bottom. */
  nodes: number[];
  rules: number[];
  numbers: Map<number, number>;
  fidelity: number;
  interval: [number, number] | null;
  /** Only for an imitated score. */
  r2: { share: number; interval: [number, number] | null } | null;
  /** Only with a class in focus. */
  caught: Catch | null;
  classFidelity: number[];
  conditions: number;
  /** The features that the cut tests, the most important first. */
  features: FeatureUse[];
}

export function makeCut(shape: Shape, opened: ReadonlySet<number>): Cut {
  const { nodes, rules } = shape.visible(opened), tests = shape.tests(nodes);
  const { classes, sampling, imitation, focus, curve } = shape.summary;
  const agreeing = classes.map(() => 0);
  for (const id of rules) agreeing[shape.nodes[id].says] += shape.nodes[id].hits[0];
  const hits = shape.nodes[0].hits.map((_, at) => sum(rules.map((id) => shape.nodes[id].hits[at])));
  const fidelity = hits[0] / shape.tested(0);
  const errors = imitation?.spread.map((_, at) =>
    sum(rules.map((id) => shape.nodes[id].errors![at]))
  );
  return {
    nodes,
    rules,
    numbers: new Map(rules.map((id, at) => [id, at + 1])),
    fidelity,
    interval: sampling && wilson(fidelity, effectiveRows(sampling, hits)),
    r2: imitation && {
      share: imitation.constant ? 1 : 1 - errors![0] / (imitation.spread[0] || NaN),
      interval: sampling && imitation.spread[0]
        ? r2Interval(sampling, errors!, imitation.spread)
        : null,
    },
    caught: focus && focus.curve[curve.rules.indexOf(rules.length)],
    conditions: tests.length,
    classFidelity: classes.map(({ tested }, label) => agreeing[label] / tested),
    features: featureUse(tests),
  };
}

function featureUse(tests: Test[]): FeatureUse[] {
  const gained = sum(tests.map(({ gain }) => gain)) || 1;
  const uses = new Map<number, FeatureUse>();
  for (const { feature, gain } of tests) {
    const use = uses.get(feature) ?? { feature, importance: 0, presence: 0 };
    use.importance += gain / gained;
    use.presence += 1 / tests.length;
    uses.set(feature, use);
  }
  return [...uses.values()].sort((a, b) => b.importance - a.importance || b.presence - a.presence);
}
