// The twin of src/glasstree/rules/interval.py, for cuts that the reader makes. Tested against it.
import { clamp, sum } from "../dom.ts";
import type { Sampling } from "../summary.ts";

const Z_95 = 1.959963984540054;

/** The 95% Wilson interval of a share measured on so many independent rows. */
export function wilson(share: number, rows: number): [number, number] {
  const pull = Z_95 ** 2 / rows;
  const middle = (share + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return [Math.max(middle - reach, 0), Math.min(middle + reach, 1)];
}

/** How many independent rows of equal weight would tell as much as the held-out ones. */
export function effectiveRows(sampling: Sampling, hits: number[]): number {
  const { tested: [weight, squares, ...folds], pairs, likeness, caution } = sampling;
  const [agreeing, agreeingSquares = agreeing, ...inFolds] = hits;
  const share = agreeing / weight, usual = squares * share * (1 - share);
  const spread = agreeingSquares * (1 - share) ** 2 + (squares - agreeingSquares) * share ** 2;
  const least = usual > 0 ? Math.max(spread / usual, 1) : 1;
  const together = pairs / squares;
  let cost = least * together;
  if (folds.length) {
    const apart = sum(folds.map((own, at) => (inFolds[at] - share * own) ** 2));
    const expected = usual * (1 - sum(folds.map((own) => own ** 2)) / weight ** 2);
    const showing = !(expected > 0) ? 0 : Math.min(
      inFolds.filter((own) => own > 0).length,
      inFolds.filter((own, at) => own < folds[at]).length,
    );
    const assumed = least * (1 + likeness * (together - 1));
    const estimate = ((showing && showing * apart / expected) + assumed) / (showing + 1);
    cost = clamp(estimate * caution, least, cost);
  }
  return weight ** 2 / (squares * cost);
}
