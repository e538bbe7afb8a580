// Where the rules miss the model, and where the model misses the truth. Never the two together.
import { button, type Child, html } from "../dom.ts";
import { count, percent } from "../format.ts";
import { meter, pill } from "../marks.ts";
import type { State } from "../model/state.ts";
import type { RuleNode, Segment } from "../summary.ts";
import { aside, note, report, section } from "./report.ts";
import { contrast, segmentCells, signed } from "./segments.ts";

const WORST_RULES = 12;
const NO_ROWS = "This page was made without the table's rows, so none could be searched for.";

export function blindSpots(state: State): HTMLElement {
  const findings = state.findings.value;
  const cure = ({ curedAt }: Segment) => {
    if (!curedAt) return "No";
    const place = state.summary.curve.rules.indexOf(curedAt);
    const cut = () => state.open(state.shape.bestCut(place));
    return button({ class: "link" }, cut, `Yes, by half at ${count(curedAt, "rule")}`);
  };
  const titles = [
    "Where",
    "Rows",
    "Rules miss the model",
    "Elsewhere",
    "Share of all misses",
    "Mostly",
  ];
  return section(
    "Blind spots: where the rules miss the model",
    "Do not rely on the rules in these places. " + method(state),
    whichCut(state),
    !findings
      ? note(NO_ROWS)
      : !findings.blindSpots.length
      ? noneFound(findings.missable.blind_spots)
      : report(
        [...titles, "Would more rules cure it?"],
        findings.blindSpots.map((spot) => [...cells(state, spot, "the rules say"), cure(spot)]),
      ),
    !!findings?.blindSpots.length && aside(findings.missable.blind_spots),
  );
}

export function modelErrors(state: State): HTMLElement {
  const { shape } = state,
    { modelErrors: errors, withheld = 0, missable, probability } = state.findings.value ?? {};
  const title = "Model errors: where the model misses the truth";
  const overall = shape.nodes[0].observed;
  if (shape.nodes[0].accuracy === undefined && !overall?.error) {
    if (overall && state.summary.imitation) {
      return section(
        title,
        "The score is on another scale than the true labels, so it has no residuals.",
      );
    }
    return section(
      title,
      "This is not known. No true labels were given, too few to show, or none that fit the model's " +
        "answers, as a note below would say.",
    );
  }
  const titles = ["Where", "Rows", "Model misses the truth", "Elsewhere", "Share of all errors"];
  const { imitation } = state.summary;
  const standing = imitation
    ? `It is off by ${
      overall!.error
    } on average. A residual is the observed value less the model's score.`
    : `It is right on ${percent(shape.nodes[0].accuracy!, 1)} of the labelled rows.`;
  return section(
    title,
    `These are the model's own faults, and not the rules'. ${standing} ${method(state)}`,
    !errors ? note(NO_ROWS) : !errors.length
      ? !withheld &&
        noneFound(missable?.model_errors)
      : probability
      ? report(
        ["Where", "Rows", "Observed rate", "The model's mean", "Residual"],
        errors.map((each) => [
          ...cells(state, each, "").slice(0, 3),
          each.modelSays,
          html("b", {}, signed(each.residual!)),
        ]),
      )
      : report(
        [...titles, imitation ? "On average" : "Mostly"],
        errors.map((segment) => cells(state, segment, "the truth is")),
      ),
    !!errors?.length && aside(missable?.model_errors),
    withheld > 0 &&
      note(`Not shown, as it would give away true labels: ${count(withheld, "small segment")}.`),
    ...withinRules(state),
  );
}

function withinRules(state: State): Child[] {
  const { shape, cut, summary: { imitation } } = state, { nodes } = shape;
  const wrong = (id: number) =>
    shape.weight[id] *
    (imitation
      ? Math.abs(Number(nodes[id].observed?.residual ?? 0))
      : 1 - (nodes[id].accuracy ?? 1));
  const rules = cut.value.rules.filter((id) => shape.rows[id])
    .sort((a, b) => wrong(b) - wrong(a)).slice(0, WORST_RULES);
  const figures = ({ accuracy = NaN, observed }: RuleNode) =>
    imitation
      ? [observed?.text, observed?.residual && signed(observed.residual), observed?.error].map((
        text,
      ) => text ?? "n/a")
      : [[percent(accuracy), meter(accuracy || 0)]];
  return [
    html(
      "h3",
      {},
      imitation
        ? "The model's residuals within each rule, the weightiest first"
        : "The model's accuracy within each rule, most errors first",
    ),
    report(
      [
        "Rule",
        "Says",
        "Rows",
        ...imitation ? ["Observed", "Mean residual", "Off by"] : ["Model's accuracy"],
      ],
      rules.map((
        id,
      ) => [
        `${state.number(id)}. ${shape.text(id)}`,
        pill(shape, id),
        count(shape.rows[id]),
        ...figures(nodes[id]),
      ]),
    ),
    rules.some((id) => nodes[id].accuracy === undefined && !nodes[id].observed) &&
    note("“n/a” hides a figure that would give away the true labels of a few rows."),
    rules.length === WORST_RULES && note(`Only the first ${WORST_RULES} rules are listed.`),
  ];
}

function noneFound(missable = "The rows may be too few to tell."): HTMLElement {
  return note(`None found. ${missable}`);
}

function cells({ summary }: State, segment: Segment, other: string): (Child | Child[])[] {
  const measured = summary.heldout ? "held-out row" : "fitted row";
  return [...segmentCells(segment, measured), contrast(segment, other)];
}

function method({ summary }: State): string {
  return "Segments may overlap. " +
    (summary.heldout
      ? "They were found on the fitted rows and measured on the held-out ones."
      : "They were found and measured on the same rows, which overstates them.");
}

function whichCut(state: State): Child {
  const findings = state.findings.value;
  if (!findings || state.findingsAreCurrent.value) return null;
  if (state.live) return note("Working them out for this cut…");
  const notice = note(
    `These belong to the cut of ${count(findings.rules.length, "rule")} that this page was ` +
      "saved with, and not to the one now shown. ",
  );
  notice.append(
    button(
      { class: "link" },
      () => state.open(state.shape.opening(findings.rules)),
      "Go back to that cut",
    ),
  );
  return notice;
}
