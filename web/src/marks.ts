// The small pictures and phrases that several panels share.
import { type Child, html, sum } from "./dom.ts";
import { count, exactPercent, interval, percent } from "./format.ts";
import type { Lists } from "./model/lists.ts";
import type { State } from "./model/state.ts";
import type { Shape } from "./model/shape.ts";

export function swatch(shape: Shape, label: number): HTMLElement {
  return html("i", { class: "swatch", style: `background:${shape.summary.classes[label].color}` });
}

/** What a node says. */
export function pill(shape: Shape, id: number): HTMLElement {
  return html("span", { class: "pill", style: `--class:${shape.color(id)}` }, shape.answer(id));
}

export function meter(share: number, ...marks: Child[]): HTMLElement {
  const filled = html("i", { class: "filled", style: `width:${100 * share}%` });
  return html("span", { class: "meter" }, filled, ...marks);
}

/** A node's classes, largest first. Slivers too thin to draw are joined in grey. */
export function slices(shape: Shape, id: number): { color: string; share: number }[] {
  const all = shape.nodes[id].mix.toSorted((a, b) => b[1] - a[1]).map(([label, weight]) => ({
    color: shape.nodes[id].color ?? shape.summary.classes[label].color,
    share: weight / shape.weight[id],
  }));
  const drawn = all.filter(({ share }, at) => at < 4 || share >= 0.015);
  const rest = drawn.reduce((left, { share }) => left - share, 1);
  return drawn.length < all.length ? [...drawn, { color: "var(--faint)", share: rest }] : drawn;
}

export function scoredRows(shape: Shape, rows: number): string {
  return count(rows, shape.summary.heldout ? "held-out row" : "fitted row");
}

export function sentence(shape: Shape, id: number): Child[] {
  const clauses = [...shape.conditions(id).values()].map(({ spoken }) => spoken);
  const answer = html("b", {}, shape.answer(id));
  if (!clauses.length) {
    return [shape.isLone(id) ? "Always answer " : "Otherwise answer ", answer, "."];
  }
  const first = shape.ordered && !shape.summary.focus && shape.node(id) > 1 ? "Else if " : "If ";
  const joined = clauses.flatMap((clause, at) => [html("em", {}, at ? "; and " : first), clause]);
  return [...joined, html("em", {}, ", answer "), answer, "."];
}

export function trust(state: State, id: number): string {
  const { shape } = state, node = shape.nodes[id];
  if (!node.scored) return `Fidelity n/a: ${scoredRows(shape, 0).replace("0", "no")} fall here.`;
  const spread = node.interval ? ` (95% interval ${interval(node.interval)})` : "";
  const part = shape.summary.weighted ? "that much of the weight" : count(node.hits[0]);
  const agreed = `${part} of ${scoredRows(shape, node.scored)}`;
  const level = exactPercent(state.level.value);
  const { imitation } = shape.summary;
  const verdict = shape.isLone(id) && shape.summary.loneRuleIsWeak
    ? ` Weak: one rule ${
      imitation ? "explains none of the model's variation" : "misses a whole class"
    }.`
    : {
      reliable: ` Reliable: it very likely matches the model at least ${level} of the time.`,
      weak: ` Weak: it very likely matches the model less than ${level} of the time.`,
      uncertain: node.interval
        ? ` Uncertain: too few rows to tell whether it reaches ${level}.`
        : "",
    }[state.verdict(id)];
  const agrees = imitation ? `is within ±${imitation.tolerance} of this` : "agrees";
  return `Fidelity ${
    percent(shape.fidelity(id))
  }${spread}: the model ${agrees} on ${agreed}.${verdict}`;
}

/** The verdict is on the likeness to the model, and must not pass for one on the decision. */
export function verdictText(state: State, id: number): string {
  const verdict = state.verdict(id);
  if (state.shape.flagsNothing(id) && verdict !== "weak") return "";
  return verdict === "uncertain" ? verdict : `${verdict} match`;
}

/** What a rule adds to the recall, and the total so far; or what the last one misses. */
export function recallTexts(lists: Lists, id: number): [string, string] {
  const own = percent(lists.partOfFocus(id));
  const total = percent(+sum(lists.downTo(id).map((at) => lists.partOfFocus(at))).toFixed(12));
  return lists.flagsNothing(id) ? ["", `misses ${own}`] : [own, `${total} so far`];
}

export function orderNote({ summary }: Shape): string {
  return summary.focus
    ? "Each rule can be read alone. A row that meets several counts under the first."
    : "Read from the top: a rule applies only to the rows that earlier ones left.";
}

export function scoreText(shape: Shape, id: number): string {
  const { score, observed } = shape.nodes[id];
  if (!score) return observed ? `The observed rate is ${observed.text}.` : "";
  const [mean, low, high] = score.texts;
  return `The model's ${
    shape.summary.score!.name
  } here is ${mean} on average, and from ${low} to ` +
    `${high} for the middle 80% of rows.${
      observed ? ` The observed mean is ${observed.text}.` : ""
    }`;
}
