// The room that each column and each rule needs. It is the same in every cut.
import { clamp, largest, textWidth } from "../dom.ts";
import type { Reading } from "../model/state.ts";
import type { Shape } from "../model/shape.ts";
import { lineCount, WHOLE_CLAUSE, words } from "./text.ts";

const ROWS = { roomy: 108, tight: 70 },
  FIDELITY = {
    roomy: Math.max(206, 1.06 * textWidth("100% 100–100% reliable match") + 28),
    tight: 1.2 * textWidth("100%") + textWidth("90–100%") + 28,
  };
const WIDEST_COLUMN = 208, RECALL = 132, OBSERVED = 110;
const CELL_PADDING = 16, TEXT_PADDING = 24, CHIP_PADDING = 8;
// The height of a line in each reading, and the room around the lines.
const LINES = { ranges: [14, 28], conditions: [17, 5], sentences: [17, 10], tree: [0, 0] };
const DENSE = [15, 3];

export class Measures {
  readonly #pieces = new Map<string, number[]>();
  readonly #columns = new WeakMap<number[], Map<number, number>>();
  readonly #says: number;
  readonly #scores: { roomy: number; tight: number };

  constructor(readonly shape: Shape) {
    const { nodes, summary: { classes, imitation, score } } = shape;
    const widest = (texts: string[]) =>
      textWidth(texts.reduce((a, b) => b.length > a.length ? b : a));
    const says = imitation
      ? widest(nodes.map(({ value }) => value!))
      : largest(classes.map(({ name }) => textWidth(name)));
    this.#says = clamp(says * 1.15 + 36, 56, 170);
    const spans = widest(nodes.map(({ score }) => score?.texts.slice(1).join(" to ") ?? ""));
    const mean = imitation ? 0 : widest(nodes.map(({ score }) => score?.texts[0] ?? "")) * 1.25 + 6;
    const seen = nodes[0].observed
      ? widest(nodes.map((each) => each.observed?.text ?? "")) + 20
      : 0;
    this.#scores = {
      roomy: Math.max(mean + spans + seen + 22, seen ? 200 : 140),
      tight: Math.max(mean + seen, spans, clamp(textWidth(score?.name ?? "") + 6, 84, 150)) + 22,
    };
  }

  /** Of the columns before the conditions. Without `scores`, it lacks the last. */
  leads(rules: number, fit: "roomy" | "tight", scores: boolean): number[] {
    const { nodes: [root], summary: { score, focus } } = this.shape;
    const rows = Math.max(
      ROWS[fit],
      textWidth(`${this.shape.rows[0]}`) * 1.3 + (fit === "roomy" ? 66 : 22),
    );
    const widths = [Math.max(textWidth(`${rules}`) + 12, 32), this.#says, rows, FIDELITY[fit]];
    if (focus) widths.push(fit === "roomy" ? RECALL : 88);
    if (scores && (score || root.observed)) widths.push(score ? this.#scores[fit] : OBSERVED);
    return widths.map(Math.ceil);
  }

  /** Of each feature's column in the grid, if one of these rules has a cell there. */
  columns(rules: number[]): Map<number, number> {
    if (this.#columns.has(rules)) return this.#columns.get(rules)!;
    const widths = new Map<number, number>();
    for (const id of rules) {
      for (const [feature, { cell, codes }] of this.shape.conditions(id)) {
        const wanted = Math.min(Math.ceil(textWidth(cell) / (codes ? 1.8 : 1)) + 22, WIDEST_COLUMN);
        widths.set(feature, Math.max(wanted, widths.get(feature) ?? this.head(feature)));
      }
    }
    this.#columns.set(rules, widths);
    return widths;
  }

  head(feature: number): number {
    const name = textWidth(this.shape.summary.features[feature].name) * 0.66;
    return Math.ceil(clamp(name + 22, 132, WIDEST_COLUMN));
  }

  /** Of a rule's conditions in so much `room`, or in the grid's `columns`. */
  height(
    id: number,
    reading: Reading,
    room: number,
    columns: Map<number, number>,
    dense: boolean,
  ): number {
    const [line, around] = dense ? DENSE : LINES[reading];
    if (reading === "ranges") {
      const cells = [...this.shape.conditions(id)].map(([feature, { cell }]) =>
        lineCount(this.#cached(cell, () => words(cell)), columns.get(feature)! - CELL_PADDING)
      );
      return around + line * largest(cells);
    }
    const pieces = this.#cached(`${reading} ${id}`, () => this.#piecesOf(id, reading));
    return around + line * lineCount(pieces, room - TEXT_PADDING);
  }

  #piecesOf(id: number, reading: Reading): number[] {
    const asked = [...this.shape.conditions(id).values()];
    if (reading === "sentences") {
      const text = `Else if ${asked.map(({ spoken }) => spoken).join("; and ")}, answer`;
      return [...words(text, 13.2 / 12), ...words(`${this.shape.answer(id)}.`, 1.3)];
    }
    return asked.flatMap(({ clause }, at) => {
      const pieces = textWidth(clause) <= WHOLE_CLAUSE ? [textWidth(clause)] : words(clause);
      pieces[0] += CHIP_PADDING / 2;
      pieces[pieces.length - 1] += CHIP_PADDING / 2;
      return at ? [textWidth("and"), ...pieces] : pieces;
    });
  }

  #cached(key: string, measure: () => number[]): number[] {
    if (!this.#pieces.has(key)) this.#pieces.set(key, measure());
    return this.#pieces.get(key)!;
  }
}
