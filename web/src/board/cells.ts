// What one cell of the rule table draws.
import { clamp, html, largest, sum, textWidth } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { recallTexts, slices } from "../marks.ts";
import type { Lists } from "../model/lists.ts";
import type { Shape } from "../model/shape.ts";
import { type Condition, type Feature, inRuns } from "../summary.ts";
import { WHOLE_CLAUSE } from "./text.ts";

export function rowsCell(shape: Shape, id: number): HTMLElement {
  const mix = slices(shape, id)
    .map(({ color, share }) => html("i", { style: `width:${100 * share}%;background:${color}` }));
  const share = html("small", {}, portion(shape.share(id)));
  return html(
    "div",
    { role: "gridcell", title: shape.rows[id] ? null : "No row of the table meets this rule" },
    html("span", { class: "figure rows" }, count(shape.rows[id]), " ", share),
    !shape.summary.imitation && html("span", { class: "mix" }, ...mix),
  );
}

/** The middle 80% of the model's scores as a band, its mean as a tick, and the observed mean. */
export function scoreCell(shape: Shape, id: number): HTMLElement {
  const { score, observed } = shape.nodes[id];
  if (!score) return html("div", { class: "score", role: "gridcell" }, observed?.text ?? "n/a");
  const [mean, low, high] = score.places;
  const from = Math.min(low ?? mean!, 0.98), at = (place: number) => `--at:${100 * place}%`;
  return html(
    "div",
    { class: "score", role: "gridcell", "data-testid": "score" },
    html(
      "span",
      { class: "figure" },
      // A rule for a score says its mean already.
      !shape.summary.imitation && html("b", {}, score.texts[0]),
      " ",
      html("small", { class: "span" }, `${score.texts[1]} to ${score.texts[2]}`),
      " ",
      observed && html("small", { class: "observed" }, observed.text),
    ),
    html(
      "span",
      { class: "whisker scores" },
      html("i", { style: stretch(from, Math.max(high ?? mean!, from + 0.02)) }),
      html("b", { style: at(mean!) }),
      observed?.place !== undefined && html("u", { style: at(observed.place) }),
    ),
  );
}

export function fidelityCell(shape: Shape, id: number): HTMLElement {
  const spread = shape.nodes[id].interval, fidelity = shape.fidelity(id);
  const aside = spread ? interval(spread) : "";
  if (shape.flagsNothing(id)) {
    return html("div", { role: "gridcell" }, html("span", { class: "verdict" }));
  }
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
      shape.tested(id) > 0 && html("b", { style: `margin-left:calc(${100 * fidelity}% - 3.5px)` }),
    ),
  );
}

export function recallCell(lists: Lists, id: number): HTMLElement {
  const [own, aside] = recallTexts(lists, id);
  const earlier = sum(lists.downTo(id).slice(0, -1).map((at) => lists.partOfFocus(at)));
  const parts = [earlier, lists.partOfFocus(id)].map((share) =>
    html("i", { style: `width:${100 * share || 0}%` })
  );
  return html(
    "div",
    { role: "gridcell", "data-testid": "recall" },
    html("span", { class: "figure" }, own && html("b", {}, own), " ", html("small", {}, aside)),
    own && html("span", { class: "mix recall" }, ...parts),
  );
}

/** A rule's own conditions, for when the grid would not fit. */
export function clausesCell(shape: Shape, id: number): HTMLElement {
  const clauses = [...shape.conditions(id).values()].flatMap(({ clause }, at) => [
    at > 0 && html("em", {}, " and "),
    html("span", { class: textWidth(clause) <= WHOLE_CLAUSE ? "clause whole" : "clause" }, clause),
  ]);
  const text = html("p", { class: "clauses" }, ...clauses, !clauses.length && "All rows");
  return html("div", { class: "words", role: "gridcell" }, text);
}

export function conditionCell(at: number, feature: Feature, condition: Condition): HTMLElement {
  return html(
    "div",
    { class: condition.codes ? "column choice" : "column", role: "gridcell", "data-feature": at },
    html("span", { class: "text" }, condition.cell),
    condition.codes ? categories(feature, condition.codes) : range(feature, condition),
  );
}

/** By margins, because every positioned box is a layer that the browser must paint apart. */
function stretch(from: number, to: number): string {
  return `margin-left:${100 * from}%;width:${100 * (to - from)}%`;
}

const outlines = new WeakMap<Feature, string>();

/**
 * The histogram as one image that all of a column's cells share. Heights go by the square root, so
 * that a thin tail still shows beside one tall bar.
 */
function outline(feature: Feature): string {
  if (!outlines.has(feature)) {
    const { bars } = feature, tallest = largest(bars) || 1;
    const canvas = html("canvas", { width: 240, height: 32 }), step = 240 / bars.length;
    const pen = canvas.getContext("2d", { willReadFrequently: true })!;
    pen.fillStyle = "#8a94a159";
    bars.forEach((rows, at) =>
      pen.fillRect((at + 0.08) * step, 32, 0.84 * step, -32 * Math.sqrt(rows / tallest))
    );
    outlines.set(feature, `background-image:url(${canvas.toDataURL()})`);
  }
  return outlines.get(feature)!;
}

function range(feature: Feature, { range, special = [] }: Condition): HTMLElement {
  const [low, high] = feature.ends!;
  const along = (value: number) => clamp((value - low) / (high - low), 0, 1);
  // A range beyond the histogram's ends still gets a sliver at that end.
  const from = Math.min(along(range?.[0] ?? low), 0.97);
  const to = Math.max(along(range?.[1] ?? high), from + 0.03);
  const quantities = html(
    "span",
    { class: "range", style: outline(feature) },
    range && html("i", { style: stretch(from, to) }),
  );
  if (!feature.special) return quantities;
  const tallest = largest([...feature.bars, ...feature.special.map(({ rows }) => rows)]) || 1;
  const cases = feature.special.map(({ value, name, rows }) =>
    html("u", {
      class: special.includes(value) ? "in" : null,
      title: name,
      style: `height:${3 + 13 * Math.sqrt(rows / tallest)}px`,
    })
  );
  return html("span", { class: "cases" }, ...cases, quantities);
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
