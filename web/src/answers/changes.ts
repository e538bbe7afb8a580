// Rules for where this model and another disagree, when a comparison came with the page.
import { count, interval, percent } from "../format.ts";
import { html } from "../dom.ts";
import type { State } from "../model/state.ts";
import { note, report, section } from "./report.ts";

export function changes({ summary }: State): HTMLElement | null {
  if (!summary.changes) return null;
  const { name, rows, kinds, rules } = summary.changes;
  return section(
    "Changes: where two models disagree",
    `This compares ${name}, on ${count(rows, "row")}.`,
    report(
      ["Answers", "Rows", "Share of rows", "Share of these that the rules below describe"],
      kinds.map((
        kind,
      ) => [
        kind.name,
        count(kind.rows),
        percent(kind.rows / rows, 1),
        percent(kind.fidelity ?? NaN),
      ]),
    ),
    html("h3", {}, "Where they mostly disagree"),
    rules.length
      ? report(
        ["Where", "Answers", "Rows", "How often"],
        rules.map(({ rule, says, rows, fidelity, spread }) => [
          rule,
          says,
          count(rows),
          percent(fidelity ?? NaN) + (spread ? ` (${interval(spread)})` : ""),
        ]),
      )
      : note("No rule describes a place where they mostly disagree."),
  );
}
