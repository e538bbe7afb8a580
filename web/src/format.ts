import { clamp } from "./dom.ts";

export function count(value: number, noun?: string): string {
  // Intl would do this too, but takes longer to start than the whole first paint can spare.
  return `${value}`.replace(/\B(?=(\d{3})+$)/g, ",") +
    (noun ? ` ${noun}${value === 1 ? "" : "s"}` : "");
}

/** Only all is 100%, and only none is 0%. */
export function percent(share: number, digits = 0): string {
  if (Number.isNaN(share)) return "n/a";
  const scale = 100 * 10 ** digits;
  const steps = Math.round(share * scale);
  const shown = share > 0 && share < 1 ? clamp(steps, 1, scale - 1) : steps;
  return `${(shown / 10 ** digits).toFixed(digits)}%`;
}

/** For a level that someone chose, which must not be rounded. */
export function exactPercent(share: number): string {
  return `${+(100 * share).toFixed(10)}%`;
}

/** A share of rows, where "1%" would overstate a sliver. */
export function portion(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : percent(share);
}

/** Rounded outwards, so that it never looks narrower than it is. */
export function interval([low, high]: [number, number], digits = 0): string {
  const scale = 100 * 10 ** digits;
  const ends = [Math.floor(low * scale + 1e-9), Math.ceil(high * scale - 1e-9)];
  return ends.map((end) => (end / 10 ** digits).toFixed(digits)).join(ends[0] < 0 ? " to " : "–") +
    "%";
}

export function capitalised(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}
