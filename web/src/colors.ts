// After Okabe and Ito's palette for colour-blind readers. A class is always named in text as well.
const PALETTE = [
  "#dd8522",
  "#2f74bd",
  "#1a9e77",
  "#c9699f",
  "#62b8e6",
  "#a8431a",
  "#cfc02f",
  "#77738f",
];

export function classColor(label: number): string {
  if (label < PALETTE.length) return PALETTE[label];
  return `oklch(${[0.55, 0.78, 0.66][label % 3]} 0.13 ${Math.round(label * 137.5) % 360})`;
}
