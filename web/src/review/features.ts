// What the rules use, beside what the model itself responds to.
import { html } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { meter } from "../marks.ts";
import type { FeatureUse } from "../model/cut.ts";
import type { State } from "../model/state.ts";
import { wilson } from "../model/interval.ts";
import type { Column } from "../summary.ts";
import { aside, note, report, section } from "./report.ts";

const LISTED = 300;
// See src/glasstree/rules/feature_flags.py.
const MOST_HIDDEN = 3, NOTICEABLE = 0.002;

export function features(state: State): HTMLElement {
  const { columns, shuffledRows, imitation } = state.summary;
  const uses = new Map(state.cut.value.features.map((use) => [use.feature, use]));
  const reaction = ({ moved, changed }: Column) => moved ?? changed ?? 0;
  const byModel = columns.map((column) => ({ column, use: uses.get(column.feature ?? -1) }))
    .sort((a, b) => reaction(b.column) - reaction(a.column));
  const hidden = byModel.filter(({ column, use }) =>
    !use && !column.decides && (column.changed ?? 0) / shuffledRows >= NOTICEABLE
  ).slice(0, MOST_HIDDEN).map(({ column }) => column);
  const ranked = byModel.toSorted((a, b) =>
    reaction(b.column) - reaction(a.column) || (b.use?.importance ?? -1) - (a.use?.importance ?? -1)
  );
  const bar = (share?: number) => share === undefined ? "–" : [portion(share), meter(share)];
  const ofModel = (column: Column) => {
    const change = column.changed! / shuffledRows, most = reaction(ranked[0].column) || 1;
    return column.movedText
      ? [
        `by ${column.movedText} on average `,
        html("small", {}, `${percent(change, 1)} of rows move`),
        meter(reaction(column) / most),
      ]
      : [
        `${percent(change, 1)} of rows `,
        html("small", {}, interval(wilson(change, shuffledRows), 1)),
        meter(change),
      ];
  };
  const rows = ranked.slice(0, LISTED).map(({ column, use }) => [
    html("b", {}, column.name),
    ...shuffledRows ? [ofModel(column)] : [],
    bar(use?.importance),
    bar(use?.presence),
    reading(column, use, hidden.includes(column), shuffledRows),
  ]);
  const shuffling = imitation ? "Shuffling it moves the score" : "Shuffling it changes the answer";
  return section(
    shuffledRows
      ? "Features: what the model uses, and what the rules use"
      : "Features: what the rules use",
    shuffledRows
      ? `To see what the model itself uses, each column was shuffled in ${
        count(shuffledRows, "row")
      }. Importance and presence describe only the rules. ` +
        "A column that the model ignores can still reach it through others that are related."
      : "The model itself was not tested. A column that the rules use may only stand in for a " +
        "related one, and the model may use a column that is in no rule.",
    report([
      "Column",
      ...shuffledRows ? [shuffling] : [],
      "Importance in the rules",
      "Presence in the rules",
      "Reading",
    ], rows),
    !!imitation && !!shuffledRows &&
      aside(`A row moves if its score changes by over ${imitation.leastMove}.`),
    ranked.length > LISTED &&
      note(`${count(ranked.length - LISTED, "more column")} are not listed.`),
  );
}

export function isStandIn(column: Column, use?: FeatureUse): boolean {
  return !!use && use.importance > (column.standInAbove ?? Infinity);
}

function reading(column: Column, use: FeatureUse | undefined, hidden: boolean, rows: number) {
  const flagged = (text: string) => html("span", { class: "flag" }, text);
  if (isStandIn(column, use)) {
    return flagged("A stand-in: the rules use it, and the model hardly does");
  }
  if (column.decides) return flagged("A possible leak: it all but decides the answers alone");
  if (hidden) return html("b", {}, "The model uses it, though no rule here does");
  if (!rows || column.changed) return "";
  if (use) return "The rules use it a little; no effect was seen";
  return `No effect seen (at most ${percent(wilson(0, rows)[1], 1)} of rows)`;
}
