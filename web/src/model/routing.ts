// One typed-in row through the rules. The twin of Python's routing, and tested against it.
import { type Feature, inRuns, type Taken } from "../summary.ts";
import type { Shape } from "./shape.ts";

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
  const { kind, categories, names = [], special, dummies } = feature, typed = text.trim();
  if (categories) {
    const spellings = [text, typed, NUMBER.test(typed) ? typed.replace(/\.0+$/, "") : typed];
    const code = [categories, names].flatMap((known) =>
      spellings.map((each) => known.indexOf(each))
    ).find((at) => at >= 0);
    if (dummies) return code ?? categories.length + (typed === dummies.blank ? 0 : 1);
    return code ?? categories.length + (GAPS.test(typed) ? 1 : 0);
  }
  const named = special?.find(({ name }) => name === typed);
  if (named) return named.value;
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

/** No rule takes a gap in a column that had none, or a value outside an order. */
function isLacking({ hasGaps, categories, closed, dummies }: Feature, value: number): boolean {
  if (closed && !dummies && value === categories!.length) return true;
  return !hasGaps && (categories ? value > categories.length : Number.isNaN(value));
}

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
