// Panel D: the cut's fidelity and size, in words and as bars.
import { effect } from "@preact/signals-core";
import { fill, html, set, sum } from "../dom.ts";
import { capitalised, count, exactPercent, interval, percent, portion } from "../format.ts";
import { meter, scoredRows } from "../marks.ts";
import { cautions } from "../model/cautions.ts";
import type { Cut } from "../model/cut.ts";
import { measuresOf } from "../model/measures.ts";
import type { State } from "../model/state.ts";

export function headline(state: State): HTMLElement {
  const { summary: { heldout }, shape } = state;
  const title = html("h1", { "aria-live": "polite" }), context = html("p");
  effect(() => {
    const cut = state.cut.value;
    const [claim, ...facts] = cut.caught ? aboutTheCatch(state, cut) : aboutTheMatch(state, cut);
    const reliable = cut.rules.filter((id) => state.verdict(id) === "reliable");
    const covered = portion(sum(reliable.map((id) => shape.share(id))));
    const warned = cautions(shape, cut).join(" ");
    const verdict = warned
      ? html("span", { class: "flag caution" }, warned)
      : heldout && !cut.caught &&
        (reliable.length
          ? `${count(reliable.length)} reliably match${
            reliable.length > 1 ? "" : "es"
          } the model, covering ${covered} of the rows`
          : `No rule is shown to be a reliable match at ${exactPercent(state.level.value)}`);
    fill(title, claim);
    fill(context, facts.join(" · "), html("br"), verdict);
  });
  return html("div", { class: "headline" }, title, context);
}

/** The claim, and then the facts behind it. */
function aboutTheMatch(
  { summary: { baseline, heldout, imitation }, shape }: State,
  cut: Cut,
): string[] {
  const { r2 } = cut, one = cut.rules.length === 1;
  const subject = count(cut.rules.length, "rule"), s = one ? "s" : "";
  const rows = heldout ? `rows the ${shape.summary.shape} never saw` : "the rows it was fitted to";
  return [
    r2
      ? `${subject} explain${s} ${percent(r2.share)} of the model's variation, and come${s} ` +
        `within ±${imitation!.tolerance} on ${percent(cut.fidelity)} of ${
          heldout ? "rows" : "fitted rows"
        }`
      : `${subject} match${one ? "es" : ""} the model on ${percent(cut.fidelity, 1)} of ${rows}`,
    intervals(heldout, [r2?.interval, cut.interval], 1),
    scoredRows(shape, shape.nodes[0].scored),
    `always answering ${
      r2 ? `${baseline.answer} would come as near on` : `“${baseline.answer}” would match`
    } ` +
    percent(baseline.fidelity, 1),
  ];
}

function aboutTheCatch({ summary: { classes, focus, heldout }, shape }: State, cut: Cut): string[] {
  const { recall, precision } = cut.caught!, { name, scored } = classes[focus!.label];
  const subject = count(cut.rules.length, "rule") + (cut.rules.length > 1 ? " catch" : " catches");
  return [
    `${subject} ${percent(recall.share ?? NaN)} of the rows where the model says ${name}` +
    (precision.share === null ? "" : `, with ${percent(precision.share)} precision`),
    intervals(heldout, [recall.interval, precision.interval], 0),
    `the model says ${name} on ${count(scored)} of ${scoredRows(shape, shape.nodes[0].scored)}`,
  ];
}

function intervals(
  heldout: boolean,
  all: ([number, number] | null | undefined)[],
  digits: number,
): string {
  const texts = all.flatMap((each) => each ? interval(each, digits) : []);
  if (!heldout) return "No rows were held out";
  return `95% interval${texts.length > 1 ? "s" : ""} ${texts.join(" and ") || "n/a"}`;
}

export function bars(state: State): HTMLElement {
  const { summary, shape } = state, measures = measuresOf(state);
  const most = shape.ordered ? "longest list" : "whole tree";
  const fidelity = html("div", { class: "measures", "data-testid": "fidelity" });
  const size = html("div", { class: "bar", "data-testid": "tree-size" });
  effect(() => {
    const cut = state.cut.value;
    fill(
      set(fidelity, { "data-value": cut.fidelity, "data-r2": cut.r2?.share ?? null }),
      ...measures.map(({ name, curve, of }) =>
        html(
          "div",
          { class: "bar" },
          html(
            "span",
            {},
            capitalised(summary.heldout || summary.imitation ? name : `fitted ${name}`),
          ),
          html(
            "span",
            {},
            html("b", {}, percent(of(cut), 1)),
            ` · ${most} ${percent(curve.at(-1)!, 1)}`,
          ),
          meter(
            Math.max(of(cut) || 0, 0),
            html("i", { class: "tick", style: `left:${100 * curve.at(-1)! || 0}%` }),
          ),
        )
      ),
    );
    const whole = shape.ordered ? summary.curve.rules.at(-1)! : shape.nodes.length;
    const share = cut.nodes.length / whole;
    const shown = `${count(cut.nodes.length)} of ${count(whole, shape.ordered ? "rule" : "node")}`;
    fill(
      set(size, { "data-value": share }),
      html("span", {}, `${capitalised(summary.shape)} size`),
      html(
        "span",
        {},
        html("b", {}, shown),
        ` · ${shape.ordered ? count(cut.conditions, "condition") : portion(share)}`,
      ),
      meter(share),
    );
  });
  return html("div", { class: "bars" }, fidelity, size);
}
