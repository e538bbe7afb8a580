// How much room words take, worked out without asking the browser for a layout.
import { textWidth } from "../dom.ts";
import { count } from "../format.ts";
import type { Split } from "../summary.ts";

// Text is measured plain, and may be set a little wider.
const SLACK = 1.03;
/** A clause this wide or less is never broken. */
export const WHOLE_CLAUSE = 210;

/** The widths of the pieces between which a text may break. */
export function words(text: string, scale = 1): number[] {
  return text.split(" ").map((word) => textWidth(word) * scale);
}

export function lineCount(pieces: number[], width: number, space = textWidth(" ")): number {
  const room = Math.max(width / SLACK, 20);
  let lines = 1, used = -space;
  for (const piece of pieces) {
    if (used > 0 && used + space + piece > room) {
      lines += 1;
      used = -space;
    }
    // A word that is too long for any line is broken anywhere.
    if (piece > room) lines += Math.ceil(piece / room) - 1;
    used += space + (piece > room ? piece % room : piece);
  }
  return lines;
}

/** The least that a split's label can say of the values. It never stops inside one. */
export function shortTest({ asks, values }: Split): string {
  if (values > 1) return `is ${/(^|or )not /.test(asks) ? "none" : "one"} of ${count(values)}`;
  return /^[≤>=≥\d-]/.test(asks) ? asks.replace(/ or .*/, " or …") : "";
}

/** A split's question in two lines at most. The table and the tooltip have it in full. */
export function labelLines(split: Split, name: string, room: number): string[] {
  const fits = (text: string) => textWidth(text) * SLACK <= room;
  if (fits(split.question)) return [split.question];
  const pieces = split.question.split(/(?<![≤≥<>=]) /);
  const first = pieces.findLastIndex((_, at) => fits(pieces.slice(0, at + 1).join(" "))) + 1;
  const both = [pieces.slice(0, first), pieces.slice(first)].map((each) => each.join(" "));
  if (first && fits(both[1])) return both;
  const test = fits(split.asks) ? split.asks : shortTest(split) || shortened(split.asks, fits);
  return [shortened(name, fits), test];
}

/** Long names often differ only at their ends, so the middle goes. */
function shortened(text: string, fits: (text: string) => boolean): string {
  const letters = [...text];
  if (fits(text)) return text;
  for (let kept = Math.min(letters.length - 1, 80); kept > 2; kept -= 1) {
    const short = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(-(kept >> 1))];
    if (fits(short.join(""))) return short.join("");
  }
  return "…";
}
