// Which rules a typed query means.
import { type Condition, type Feature, inRuns } from "../summary.ts";
import type { Shape } from "./shape.ts";

const COMPARISON = /^(.+?)\s*(<=|>=|==|[<>≤≥=])\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)$/i;

/** A rule's number, a class, a comparison such as `age ≤ 35`, a category, or else words. */
export function searching(
  shape: Shape,
  rules: number[],
  typed: string,
  verdict: (id: number) => string,
): (id: number) => boolean {
  const query = typed.trim(), lower = query.toLowerCase();
  const { classes, features } = shape.summary;
  const names = classes.map(({ name }) => name);
  const label = names.includes(query)
    ? names.indexOf(query)
    : names.findIndex((name) => name.toLowerCase() === lower);
  const number = /^(?:(?:rule|no\.?|#)\s*)?(\d+)$/.exec(lower);
  const numbered = number && rules[+number[1] - 1];
  if (!query) return () => true;
  if (label >= 0 || typeof numbered === "number") {
    return (id) => id === numbered || shape.nodes[id].says === label;
  }
  const [, name, sign, value] = COMPARISON.exec(lower) ?? [];
  const titles = features.map(({ name, column }) => [name.toLowerCase(), column.toLowerCase()]);
  const meant = [(title: string) => title === name, (title: string) => title.includes(name)]
    .map((test) =>
      [...titles.keys()].filter((at) => !features[at].categories && titles[at].some(test))
    )
    .find((found) => found.length);
  if (name && meant) {
    return (id) => meant.some((at) => implies(shape.conditions(id).get(at), sign, +value));
  }
  const values = features.flatMap((feature, at) => {
    const code = categoryMeant(feature, titles[at], lower);
    return code < 0 ? [] : [{ at, code }];
  });
  if (values.length && !titles.flat().includes(lower)) {
    return (id) =>
      values.some(({ at, code }) => inRuns(shape.conditions(id).get(at)?.codes ?? [], code));
  }
  const texts = (id: number) =>
    [
      `${shape.answer(id)} ${verdict(id)}`,
      ...[...shape.conditions(id).values()].flatMap(({ clause, spoken }) => [clause, spoken]),
    ].map((text) => text.toLowerCase());
  // Words that stand together in some rule are meant that way.
  const phrase = lower.replace("<=", "≤").replace(">=", "≥");
  const has = (id: number, text: string) => texts(id).some((own) => own.includes(text));
  const wanted = rules.some((id) => has(id, phrase)) ? [phrase] : lower.split(/\s+/);
  return (id) => wanted.every((text) => has(id, text));
}

/** The code of the value that `male` or `sex is male` names, or -1. */
function categoryMeant(feature: Feature, titles: string[], query: string): number {
  const lead = titles.flatMap((title) => [`${title} is `, `${title} = `])
    .find((start) => query.startsWith(start)) ?? "";
  const value = query.slice(lead.length);
  return feature.categories?.findIndex((own, code) =>
    [own, feature.names?.[code]].some((text) => text?.toLowerCase() === value)
  ) ?? -1;
}

/** Whether all of a condition's range lies on that side of the value; or, for "=", takes it. */
function implies(condition: Condition | undefined, sign: string, value: number): boolean {
  if (condition?.special?.includes(value) && sign.startsWith("=")) return true;
  if (!condition?.range) return false;
  const low = condition.range[0] ?? -Infinity, high = condition.range[1] ?? Infinity;
  if (sign.startsWith("=")) return low < value && value <= high;
  if (sign === "≥" || sign === ">=") {
    return low >= value || (Number.isInteger(low) && low + 1 === value);
  }
  return sign === ">" ? low >= value : sign === "<" ? high < value : high <= value;
}
