// What one cell of the rule table draws.
import { clamp, html, largest, sum, svg } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { slices } from "../marks.ts";
import type { Tree } from "../model/tree.ts";
import { type Condition, type Feature, inRuns } from "../summary.ts";

export function rowsCell(tree: Tree, id: number): HTMLElement {
  const mix = slices(tree, id)
    .map(({ color, share }) => html("i", { style: `width:${100 * share}%;background:${color}` }));
  const share = html("small", {}, ` · ${portion(tree.rows[id] / tree.rows[0])}`);
  return html(
    "div",
    { role: "gridcell" },
    html("span", {}, count(tree.rows[id]), share),
    html("span", { class: "mix" }, ...mix),
  );
}

export function fidelityCell(tree: Tree, id: number): HTMLElement {
  const { interval: spread, scored } = tree.nodes[id], fidelity = tree.fidelity(id);
  const aside = spread ? interval(spread) : "";
  return html(
    "div",
    { role: "gridcell" },
    html(
      "span",
      { class: "figure" },
      html("b", {}, percent(fidelity)),
      " ",
      html("small", {}, aside),
      " ",
      html("span", { class: "verdict" }),
    ),
    html(
      "span",
      { class: "whisker" },
      spread && html("i", { style: stretch(...spread) }),
      scored > 0 && html("b", { style: `left:${100 * fidelity}%` }),
    ),
  );
}

export function conditionCell(at: number, feature: Feature, condition: Condition): HTMLElement {
  return html(
    "div",
    { class: condition.codes ? "column choice" : "column", role: "gridcell", "data-feature": at },
    html("span", { class: "text" }, condition.cell),
    condition.codes ? categories(feature, condition.codes) : range(feature, condition),
  );
}

function stretch(from: number, to: number): string {
  return `left:${100 * from}%;width:${100 * (to - from)}%`;
}

const outlines = new WeakMap<Feature, string>();

/** Heights go by the square root, so that a thin tail still shows beside one tall bar. */
function outline(feature: Feature): string {
  const tallest = largest(feature.bars) || 1;
  const path = outlines.get(feature) ?? feature.bars
    .map((rows, at) => `M${at + 0.08},1v${-Math.sqrt(rows / tallest).toFixed(2)}h0.84V1Z`).join("");
  outlines.set(feature, path);
  return path;
}

function range(feature: Feature, { range }: Condition): HTMLElement {
  const [low, high] = feature.ends!;
  const along = (value: number) => clamp((value - low) / (high - low), 0, 1);
  const box = { viewBox: `0 0 ${feature.bars.length} 1`, preserveAspectRatio: "none" };
  // A range beyond the histogram's ends still gets a sliver at that end.
  const from = Math.min(along(range?.[0] ?? low), 0.97);
  const to = Math.max(along(range?.[1] ?? high), from + 0.03);
  return html(
    "span",
    { class: "range" },
    svg("svg", { ...box, "aria-hidden": true }, svg("path", { d: outline(feature) })),
    range && html("i", { style: stretch(from, to) }),
  );
}

/** A strip of the column's categories, as wide as their rows, with the chosen ones coloured. */
function categories({ bars }: Feature, codes: number[]): HTMLElement {
  const total = sum(bars);
  const parts = bars.length > 24
    ? [true, false].map((chosen) => ({
      chosen,
      rows: sum(bars.filter((_, code) => inRuns(codes, code) === chosen)),
    }))
    : bars.map((rows, code) => ({ rows, chosen: inRuns(codes, code) }));
  const strip = parts.filter(({ rows }) => rows).map(({ rows, chosen }) =>
    html("i", { class: chosen ? "in" : null, style: `flex-grow:${100 * rows / total}` })
  );
  return html("span", { class: "strip" }, ...strip);
}
