// Where two models disagree: on a comparison's own page, or one that came with another's.
import { count, percent } from "../format.ts";
import { type Child, html, sum } from "../dom.ts";
import type { State } from "../model/state.ts";
import type { Changes } from "../summary.ts";
import { aside, note, report, section } from "./report.ts";
import { segmentCells, signed } from "./segments.ts";

export function changes({ summary }: State): HTMLElement | null {
  if (!summary.changes) return null;
  const { name, rows, kinds, differences } = summary.changes;
  const lead = `This compares ${name}, on ${count(rows, "row")}.`;
  if (differences) {
    return section(
      "Changes: where two models' scores differ",
      lead,
      ...places(summary.changes),
      html("h3", {}, "Rules for B's score less A's"),
      html("p", { class: "finding" }, differences.headline.replace("the model's", "the")),
      report(
        ["Where", "Rows", "B less A", "Middle 80%"],
        differences.rules.map(({ rule, rows, texts: [mean, low, high] }) => [
          rule,
          count(rows),
          html("b", {}, mean),
          `${low} to ${high}`,
        ]),
      ),
    );
  }
  const title = "Changes: where two models disagree";
  if (!kinds.length) return section(title, lead, note("They agree on every row."));
  return section(
    title,
    `${lead} They disagree on ${count(sum(kinds.map(({ rows }) => rows)))}.`,
    ...places(summary.changes),
    html("h3", {}, "Which way they disagree"),
    report(
      ["Answers", "Rows", "Share of rows"],
      kinds.map((kind) => [kind.name, count(kind.rows), percent(kind.share, 1)]),
    ),
  );
}

function places({ segments, placed = 0, missable, differences }: Changes): Child[] {
  if (!segments) {
    return [note("This page was made without the table's rows, so it has no segments.")];
  }
  if (!segments.length) return [note(`No segment stands out. ${missable}`)];
  const these = segments.length > 1
    ? `These ${segments.length} segments hold`
    : "This segment holds";
  const overlap = segments.length > 1 ? " They may overlap." : "";
  return [
    html(
      "p",
      { class: "finding" },
      html("b", {}, `${these} ${percent(placed)} of the changes.`),
      overlap,
    ),
    report(
      [
        "Where",
        "Rows",
        "The models differ",
        "Elsewhere",
        ...differences
          ? ["Share of the changes that way", "B less A, on average"]
          : ["Share of all changes", "Mostly"],
      ],
      segments.map((segment) => [
        ...segmentCells(segment),
        differences ? signed(segment.insteadOf) : segment.modelSays,
      ]),
    ),
    aside(missable),
  ];
}
