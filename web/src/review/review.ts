// The tabs beside the rules, and all of it again in a form that flows onto paper.
import { effect } from "@preact/signals-core";
import { fill, html } from "../dom.ts";
import { capitalised, count, exactPercent, interval, percent } from "../format.ts";
import { orderNote, pill, recallTexts, sentence, verdictText } from "../marks.ts";
import type { Lists } from "../model/lists.ts";
import type { State } from "../model/state.ts";
import { changes } from "./changes.ts";
import { features } from "./features.ts";
import { groups } from "./groups.ts";
import { blindSpots, modelErrors } from "./misses.ts";
import { note, report, section } from "./report.ts";

const TABS = { blind: blindSpots, errors: modelErrors, features, groups, changes };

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
  const { shape, summary: { score, imitation, focus } } = state;
  const withTruth = !!shape.nodes[0].observed;
  const rows = state.cut.value.rules.map((id) => {
    const { interval: spread, score: own, observed } = shape.nodes[id];
    return [
      `${state.number(id)}`,
      html("p", { class: "sentence" }, ...sentence(shape, id)),
      pill(shape, id),
      count(shape.rows[id]),
      shape.flagsNothing(id)
        ? ""
        : percent(shape.fidelity(id)) + (spread ? ` (${interval(spread)})` : ""),
      verdictText(state, id),
      ...focus ? [recallTexts(shape as Lists, id).filter(Boolean).join(", ")] : [],
      ...score ? [own ? `${own.texts[0]} (${own.texts[1]} to ${own.texts[2]})` : "n/a"] : [],
      ...withTruth ? [observed?.text ?? "n/a"] : [],
    ];
  });
  const matches = imitation ? `is within ±${imitation.tolerance} of` : "really gives";
  const order = shape.ordered ? `${orderNote(shape)} ` : "";
  const lead =
    `${order}${
      focus ? "Precision" : "Fidelity"
    } is how often the model ${matches} a rule's answer. A rule is a reliable ` +
    `match if its whole 95% interval reaches ${
      exactPercent(state.level.value)
    }, and a weak one if all ` +
    "of it falls short. Neither says that the answer is a good one.";
  const titles = ["No.", "Rule", "Says", "Rows", focus ? "Precision" : "Fidelity", "Verdict"];
  if (focus) titles.push("Recall");
  if (score) titles.push(`${capitalised(score.name)} (middle 80%)`);
  if (withTruth) titles.push("Observed");
  const key = !shape.ordered && note(
    "In the tree, go up where a statement is true and down where it is not. Larger circles and wider " +
      "lines hold more rows, and their colours are the model's answers. A number is that of a rule below.",
  );
  return section("Rules", lead, key, report(titles, rows));
}
