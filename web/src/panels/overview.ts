// Panel D: the cut's fidelity and size, in words and as bars.
import { effect } from "@preact/signals-core";
import { fill, html, set, sum } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { meter, scoredRows } from "../marks.ts";
import type { State } from "../model/state.ts";

export function headline(state: State): HTMLElement {
  const { summary: { baseline, classes, heldout }, tree } = state;
  const title = html("h1", { "aria-live": "polite" }), context = html("p");
  effect(() => {
    const cut = state.cut.value;
    const subject = `${count(cut.rules.length, "rule")} match${cut.rules.length > 1 ? "" : "es"}`;
    const rows = heldout ? "rows the tree never saw" : "the rows it was fitted to";
    fill(title, `${subject} the model on ${percent(cut.fidelity, 1)} of ${rows}`);
    const facts = [
      cut.interval ? `95% interval ${interval(cut.interval, 1)}` : "No rows were held out",
      scoredRows(tree, tree.nodes[0].scored),
      `always answering “${classes[baseline.answer].name}” would match ` +
      percent(baseline.fidelity, 1),
    ];
    const reliable = cut.rules.filter((id) => state.verdict(id) === "reliable");
    const covered = portion(sum(reliable.map((id) => tree.share(id))));
    const verdict = cut.rules.length > 1 && cut.fidelity <= baseline.fidelity
      ? html("span", { class: "flag" }, "These rules do no better than that one answer.")
      : heldout &&
        (reliable.length
          ? `${count(reliable.length)} reliable, covering ${covered} of the rows`
          : `No rule is shown to be reliable at ${percent(state.level.value)}`);
    fill(context, facts.join(" · "), html("br"), verdict);
  });
  return html("div", { class: "headline" }, title, context);
}

export function bars(state: State): HTMLElement {
  const { summary, tree } = state;
  const whole = summary.curve.agreeing.at(-1)! / tree.tested(0);
  const fidelity = html("div", { class: "bar", "data-testid": "fidelity" });
  const size = html("div", { class: "bar", "data-testid": "tree-size" });
  effect(() => {
    const cut = state.cut.value;
    const share = cut.nodes.length / tree.nodes.length;
    fill(
      set(fidelity, { "data-value": cut.fidelity }),
      html("span", {}, summary.heldout ? "Fidelity" : "Fitted fidelity"),
      html(
        "span",
        {},
        html("b", {}, percent(cut.fidelity, 1)),
        ` · whole tree ${percent(whole, 1)}`,
      ),
      meter(cut.fidelity, html("i", { class: "tick", style: `left:${100 * whole}%` })),
    );
    const nodes = `${count(cut.nodes.length)} of ${count(tree.nodes.length, "node")}`;
    fill(
      set(size, { "data-value": share }),
      html("span", {}, "Tree size"),
      html("span", {}, html("b", {}, nodes), ` · ${portion(share)}`),
      meter(share),
    );
  });
  return html("div", { class: "bars" }, fidelity, size);
}
