// The small pictures and phrases that several panels share.
import { type Child, html } from "./dom.ts";
import { count, interval, percent } from "./format.ts";
import type { State } from "./model/state.ts";
import type { Tree } from "./model/tree.ts";

export function swatch(tree: Tree, label: number): HTMLElement {
  return html("i", { class: "swatch", style: `background:${tree.color(label)}` });
}

export function pill(tree: Tree, label: number): HTMLElement {
  const { name } = tree.summary.classes[label];
  return html("span", { class: "pill", style: `--class:${tree.color(label)}` }, name);
}

export function meter(share: number, ...marks: Child[]): HTMLElement {
  const filled = html("i", { class: "filled", style: `width:${100 * share}%` });
  return html("span", { class: "meter" }, filled, ...marks);
}

/** A node's classes, largest first. Slivers too thin to draw are joined in grey. */
export function slices(tree: Tree, id: number): { color: string; share: number }[] {
  const all = tree.nodes[id].mix.toSorted((a, b) => b[1] - a[1])
    .map(([label, weight]) => ({ color: tree.color(label), share: weight / tree.weight[id] }));
  const drawn = all.filter(({ share }, at) => at < 4 || share >= 0.015);
  const rest = drawn.reduce((left, { share }) => left - share, 1);
  return drawn.length < all.length ? [...drawn, { color: "var(--faint)", share: rest }] : drawn;
}

export function scoredRows(tree: Tree, rows: number): string {
  return count(rows, tree.summary.heldout ? "held-out row" : "fitted row");
}

export function sentence(tree: Tree, id: number): Child[] {
  const clauses = [...tree.conditions(id).values()].map(({ spoken }) => spoken);
  const answer = html("b", {}, tree.answer(id));
  if (!clauses.length) return ["Always answer ", answer, "."];
  const joined = clauses.flatMap((clause, at) => [html("em", {}, at ? "; and " : "If "), clause]);
  return [...joined, html("em", {}, ", answer "), answer, "."];
}

export function trust(state: State, id: number): string {
  const { tree } = state, node = tree.nodes[id];
  if (!node.scored) return `Fidelity n/a: ${scoredRows(tree, 0).replace("0", "no")} fall here.`;
  const spread = node.interval ? ` (95% interval ${interval(node.interval)})` : "";
  const part = tree.summary.weighted ? "that much of the weight" : count(node.hits[0]);
  const agreed = `${part} of ${scoredRows(tree, node.scored)}`;
  const level = percent(state.level.value);
  const verdict = {
    reliable: ` Reliable: very likely at least ${level}.`,
    weak: ` Weak: very likely below ${level}.`,
    uncertain: node.interval ? ` Uncertain: too few rows to tell whether it reaches ${level}.` : "",
  }[state.verdict(id)];
  return `Fidelity ${
    percent(tree.fidelity(id))
  }${spread}: the model agrees on ${agreed}.${verdict}`;
}
