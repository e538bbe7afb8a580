// One typed-in row through the rules. The twin of Python's routing, and tested against it.
import { type Feature, inRuns, type Taken } from "../summary.ts";
import type { Shape } from "../model/shape.ts";

/** No rule takes a gap in a column that had none, or a value outside an order. */
function isLacking({ hasGaps, categories, closed, dummies }: Feature, value: number): boolean {
  if (closed && !dummies && value === categories!.length) return true;
  return !hasGaps && (categories ? value > categories.length : Number.isNaN(value));
}

/** By feature: a number, with NaN for a gap, or a category's code. */
type Row = Map<number, number>;

/** It ends at a `rule`, or at a feature whose value it `lacks`. */
export interface Route {
  steps: { question: string; features: number[]; yes: boolean }[];
  rule?: number;
  lacks?: number;
}

export function route(shape: Shape, opened: ReadonlySet<number>, row: Row): Route {
  const lacking = (at: number) =>
    !row.has(at) || isLacking(shape.summary.features[at], row.get(at)!);
  return (shape.ordered ? downTheList : throughTheTree)(shape, opened, row, lacking);
}

function throughTheTree(
  tree: Shape,
  opened: ReadonlySet<number>,
  row: Row,
  lacking: (at: number) => boolean,
): Route {
  const steps = [];
  let id = 0;
  while (opened.has(id)) {
    const { feature, question, takes, right } = tree.nodes[id].split!;
    if (lacking(feature)) return { steps, lacks: feature };
    const yes = holds(takes, tree.summary.features[feature], row.get(feature)!);
    steps.push({ question, features: [feature], yes });
    id = yes ? id + 1 : right;
  }
  return { steps, rule: id };
}

function downTheList(
  list: Shape,
  opened: ReadonlySet<number>,
  row: Row,
  lacking: (at: number) => boolean,
): Route {
  const steps = [], { rules } = list.visible(opened);
  for (const id of rules.slice(0, -1)) {
    const asks = list.nodes[id].asks!, features = asks.map(({ feature }) => feature);
    const yes = asks.every((asked) =>
      lacking(asked.feature) ||
      holds(asked, list.summary.features[asked.feature], row.get(asked.feature)!)
    );
    if (yes && features.some(lacking)) return { steps, lacks: features.find(lacking) };
    steps.push({ question: list.text(id), features, yes });
    if (yes) return { steps, rule: id };
  }
  return { steps, rule: rules.at(-1) };
}

function holds({ codes, range, gaps, special }: Taken, feature: Feature, value: number): boolean {
  const { categories } = feature;
  if (feature.special?.some((each) => each.value === value)) return !!special?.includes(value);
  if (categories) return value > categories.length ? gaps : inRuns(codes!, value);
  if (Number.isNaN(value)) return gaps;
  return !!range && (range[0] === null || value > range[0]) && value <= (range[1] ?? Infinity);
}
