const Z_95 = 1.959963984540054;

/** The 95% Wilson interval of a share measured on so many independent rows. */
export function wilson(share: number, rows: number): [number, number] {
  const pull = Z_95 ** 2 / rows;
  const middle = (share + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return [Math.max(middle - reach, 0), Math.min(middle + reach, 1)];
}
