// What a breakdown by group owes to the cut: the twin of src/glasstree/rules/groups.py.
import { sum } from "../dom.ts";
import type { Outcome } from "../summary.ts";
import type { Shape } from "./shape.ts";

export interface GapPart {
  id: number;
  shares: number[];
  rates: number[];
  part: number;
  /** What it owes to answers that differ within the rule. */
  within: number;
}

function cell(shape: Shape, id: number, place: number) {
  const [, weight = 0, total = 0, tested = 0, hits = 0] =
    shape.nodes[id].groups?.find((own) => own[0] === place) ?? [];
  return { weight, total, tested, hits };
}

export function groupFidelity(shape: Shape, rules: number[], place: number): number {
  return sum(rules.map((id) => cell(shape, id, place).hits)) / cell(shape, 0, place).tested;
}

/** Each rule's part in the first group's rate less the second's, the largest first. */
export function gapParts(
  shape: Shape,
  rules: number[],
  outcome: Outcome,
  places: number[],
): GapPart[] {
  const cells = (id: number) =>
    places.map((place) => cell(shape, id, place)).map(({ weight, total }) => ({
      weight,
      total: outcome.flipped ? weight - total : total,
    }));
  const mean = (id: number) =>
    sum(cells(id).map(({ total }) => total)) / sum(cells(id).map(({ weight }) => weight));
  const whole = cells(0), centre = outcome.name === null ? mean(0) : +(mean(0) > 0.5);
  return rules.map((id) => {
    const own = cells(id), shares = own.map(({ weight }, at) => weight / whole[at].weight);
    const [first, second] = own.map(({ weight, total }, at) =>
      (total - centre * weight) / whole[at].weight
    );
    const part = first - second, rates = own.map(({ weight, total }) => total / weight);
    const within = part - (shares[0] - shares[1]) * (mean(id) - centre || 0);
    return { id, shares, rates, part, within };
  }).sort((a, b) => Math.abs(b.part) - Math.abs(a.part));
}
