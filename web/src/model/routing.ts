// One typed-in row through the tree. The twin of Python's routing, and tested against it.
import { type Feature, inRuns } from "../summary.ts";
import type { Tree } from "./tree.ts";

const GAPS = /^(|na|n\/a|nan|nat|null|none|missing|\?)$/i;
const NUMBER = /^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)? ?(Z|UTC|[+-]\d\d:\d\d)?$/;
const DURATION = /^(-?\d+) days?,?(?: \+?(\d+):(\d\d):(\d\d(?:\.\d+)?))?$/;

export const HINTS: Record<Feature["kind"], string> = {
  number: "a number such as 1234.5",
  boolean: "true or false",
  date: "a date such as 2024-12-31",
  utc_date: "a time such as 2024-12-31 09:30 UTC",
  duration: "a duration such as 3 days 12:00:00",
  category: "text",
};

/** A number, with NaN for a gap, or a category's code. Null if the text is not of this kind. */
export function readValue(feature: Feature, text: string): number | null {
  const { kind, categories } = feature, typed = text.trim();
  if (categories) {
    const spellings = [text, typed, NUMBER.test(typed) ? typed.replace(/\.0+$/, "") : typed];
    const code = spellings.map((each) => categories.indexOf(each)).find((at) => at >= 0);
    return code ?? categories.length + (GAPS.test(typed) ? 1 : 0);
  }
  if (GAPS.test(typed)) return NaN;
  if (kind === "boolean") {
    return /^(true|1)$/i.test(typed) ? 1 : /^(false|0)$/i.test(typed) ? 0 : null;
  }
  if (kind === "number") {
    return NUMBER.test(typed) ? readNumber(typed) : null;
  }
  if (kind === "duration") {
    const [days, hours, minutes, seconds] = DURATION.exec(typed)?.slice(1).map((n) => +(n ?? 0)) ??
      [];
    return days === undefined ? null : (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1e6;
  }
  const [, day, time = "00:00", seconds = ":0", zone = "Z"] = DATE.exec(typed) ?? [];
  const minute = Date.parse(`${day}T${time}${zone.replace("UTC", "Z")}`);
  return Number.isNaN(minute) ? null : minute * 1000 + Math.round(+seconds.slice(1) * 1e6);
}

/** A whole number that no float holds counts as the next one up, as in Python. */
function readNumber(typed: string): number {
  const nearest = Number(typed.replace(/inf(inity)?/i, "Infinity"));
  const below = /^[-+]?\d+$/.test(typed) && BigInt(typed) > nearest;
  return below ? nearest + 0.6 * Number.EPSILON * Math.abs(nearest) : nearest;
}

/** No rule takes a gap in a column that had none. */
function isNewGap({ hasGaps, categories }: Feature, value: number): boolean {
  return !hasGaps && (categories ? value > categories.length : Number.isNaN(value));
}

/** The rule of a row, or the first node that asks for a value that the row lacks. */
export function route(tree: Tree, opened: ReadonlySet<number>, row: Map<number, number>): number {
  let id = 0;
  while (opened.has(id)) {
    const { feature, left, atMost, gapsLeft, right } = tree.nodes[id].split!;
    const value = row.get(feature);
    if (value === undefined || isNewGap(tree.summary.features[feature], value)) break;
    const goesLeft = left
      ? inRuns(left, value)
      : Number.isNaN(value)
      ? gapsLeft
      : value <= (atMost ?? Infinity);
    id = goesLeft ? id + 1 : right;
  }
  return id;
}
