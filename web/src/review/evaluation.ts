// Rules on new rows: the verdict, and what has moved.
import { type Child, html } from "../dom.ts";
import { count, percent } from "../format.ts";
import { meter } from "../marks.ts";
import type { Evaluation } from "../summary.ts";
import { aside, note, report, section } from "./report.ts";
import { contrast, segmentCells } from "./segments.ts";

export function evaluation(result: Evaluation): Child[] {
  const finding = (text: string, kind = "") => html("p", { class: `finding ${kind}` }, text);
  const opening = html(
    "section",
    {},
    html("h1", { class: "verdict-line", "data-testid": "verdict" }, result.verdict),
    ...result.reasons.map((text) => finding(text, "flag")),
    finding(result.figures.join(" ")),
    html("p", { class: "finding" }, html("small", {}, result.limit)),
    ...result.notices.map(note),
  );
  return [opening, classes(result), columns(result), segments(result), rules(result)];
}

function moved([before, now]: string[], flagged = false): Child[] {
  return [html("small", {}, `${before} → `), html("b", { class: flagged ? "flag" : "" }, now)];
}

function classes({ classes }: Evaluation): Child {
  const shares = (pair: (number | null)[]) => [
    ...moved(pair.map((share) => percent(share ?? NaN, 1))),
    html("span", { class: "earlier" }, meter(pair[0] ?? 0)),
    meter(pair[1] ?? 0),
  ];
  return classes.length > 0 && section(
    "Classes",
    "Each pair has the earlier figure, and then the new one.",
    report(
      ["The model says", "Rows", "Share of rows", "Rules' fidelity there", "Verdict"],
      classes.map(({ name, rows, share, fidelity, shifted }) => [
        html("b", {}, name),
        count(rows),
        shares(share),
        shares(fidelity),
        shifted && html("span", { class: "flag" }, "Shifted"),
      ]),
    ),
  );
}

function columns({ columns, columnsCompared }: Evaluation): Child {
  return section(
    "Columns",
    `${count(columnsCompared, "column")} could be set beside the earlier table. A column's shift ` +
      "does not count towards the verdict.",
    !columns.length ? note("None has shifted.") : report(
      ["Column", "What changed", "In these rules"],
      columns.map((
        each,
      ) => [html("b", {}, each.name), `It ${each.detail}`, each.inRules ? "Yes" : "No"]),
    ),
  );
}

function segments({ segments, missable }: Evaluation): Child {
  return section(
    "Where the rules now miss the model",
    "A segment is listed only if the rules around it have surely lost fidelity.",
    !segments.length ? note("None found.") : report(
      ["Where", "Rows", "Rules miss the model", "Elsewhere", "Share of all misses", "Mostly"],
      segments.map((each) => [...segmentCells(each), contrast(each, "the rules say")]),
    ),
    aside(missable),
  );
}

function rules({ rules, ruleTitles }: Evaluation): Child {
  return section(
    "Rules",
    "A figure is marked where it moved by more than chance allows. Those rules come first.",
    report(
      ["Rule", "Says", "Rows", ...ruleTitles],
      rules.map(({ number, rule, says, rows, figures, changed }) => [
        number < 0 ? rule : `${number}. ${rule}`,
        says,
        count(rows),
        ...figures.map((pair, at) => html("span", { class: "pair" }, ...moved(pair, changed[at]))),
      ]),
    ),
  );
}
