// The tabs beside the rules, and all of it again in a form that flows onto paper.
import { effect } from "@preact/signals-core";
import { fill, html } from "../dom.ts";
import { count, interval, percent } from "../format.ts";
import { pill, sentence } from "../marks.ts";
import type { State } from "../model/state.ts";
import { changes } from "./changes.ts";
import { features } from "./features.ts";
import { blindSpots, modelErrors } from "./misses.ts";
import { report, section } from "./report.ts";

const TABS = { blind: blindSpots, errors: modelErrors, features, changes };

export function answers(state: State): HTMLElement {
  const element = html("div", {
    class: "answers-tab",
    tabindex: 0,
    role: "region",
    "aria-label": "Answers",
  });
  effect(() => {
    const tab = state.tab.value;
    const parts = state.printing.value
      ? [rules, ...Object.values(TABS)]
      : tab === "rules"
      ? []
      : [TABS[tab]];
    fill(element, ...parts.map((part) => part(state))).hidden = !parts.length;
  });
  return element;
}

function rules(state: State): HTMLElement {
  const { tree } = state;
  const rows = state.cut.value.rules.map((id) => {
    const spread = tree.nodes[id].interval;
    return [
      `${id}`,
      html("p", { class: "sentence" }, ...sentence(tree, id)),
      pill(tree, tree.nodes[id].says),
      count(tree.rows[id]),
      percent(tree.fidelity(id)) + (spread ? ` (${interval(spread)})` : ""),
      state.verdict(id),
    ];
  });
  const lead = "Fidelity is how often the model really gives a rule's answer. " +
    `A rule is reliable if its whole 95% interval reaches ${percent(state.level.value)}, ` +
    "and weak if all of it falls short.";
  return section(
    "Rules",
    lead,
    report(["No.", "Rule", "Says", "Rows", "Fidelity", "Verdict"], rows),
  );
}
