import { dialog, html } from "../dom.ts";
import type { State } from "../model/state.ts";

export function helpDialog({ summary }: State): HTMLDialogElement {
  const tested = summary.heldout
    ? "It is measured on held-out rows, which were kept aside while the rules were made. " +
      "The grey line is the range in which the true figure very likely lies: " +
      "a long line means that few rows tested the rule, so be careful with it."
    : "Here it is measured on the very rows that the rules were made from, " +
      "so expect it to be lower on new rows.";
  const { imitation, score, focus } = summary;
  const fidelity = imitation
    ? `Fidelity is how often the model's score is within ±${imitation.tolerance} of the rule's. `
    : "Fidelity is how often the model really gives the rule's answer. ";
  const topics = {
    "What this is":
      `A model is a program that ${
        imitation ? "gives each case a score" : "sorts cases into classes"
      }. Its workings are hard ` +
      "to read, so these rules were made to imitate its answers. They describe the model, right " +
      "or wrong, and do not show what causes what.",
    "A rule":
      "Each line of the table is one rule, and every case falls in exactly one. If a case " +
      "meets all the conditions on a line, the rule gives the answer under “Says”. Under Ranges, a blank cell " +
      "sets no condition. A value in quotes is a special case, and never part of a range. Choose Sentences to read the rules in words.",
    "How far to trust it": fidelity +
      tested + " A rule is reliable if that whole range reaches the level set above the table, " +
      "weak if none of it does, and otherwise uncertain. That is all about matching the model: " +
      "a reliable rule may well be a bad decision.",
    ...score && {
      "The score":
        `The bar beside each rule covers the model's ${score.name} for the middle 80% of ` +
        "its cases, and the tick is their mean. A long bar means that the rule hides real " +
        "differences. A diamond marks what was really observed, if that is known." +
        (imitation
          ? " Variation explained (R²) is 0% for one value for all, and 100% for a perfect copy."
          : ""),
    },
    ...focus && {
      "Precision and recall":
        `Every rule but the last flags ${summary.classes[focus.label].name}. ` +
        "Precision is how often the model agrees with a flag. Recall is how many of the model's " +
        "own flags the rules catch. A case that meets several rules counts under the first.",
    },
    ...summary.shape === "list"
      ? {
        "The list":
          "Start at the top, and stop at the first rule that is true of your case. So a " +
          "rule applies only to the cases that earlier ones left, and the last takes all the rest. " +
          "The stream shows how many are still left, and which rule draws them off. Each size has " +
          "a list of its own, so a longer one may begin differently.",
      }
      : {
        "The tree":
          "Start at the leftmost circle. Go up if its statement is true of your case and " +
          "down if not, until you reach a rule. Bigger circles and wider lines hold more cases, and " +
          (imitation
            ? "the colour is their mean score. "
            : "the slices are the model's answers for them. ") +
          "Click a circle to fold it, or a ＋ to open it.",
      },
    "Fewer rules or more": "More rules imitate the model better and take longer to read. " +
      "Drag along the curve to choose.",
    "Columns": "Importance is a column's share of what the rules explain. Presence is its share " +
      "of their conditions. “(other)” stands for values too rare to name, or never seen. " +
      summary.about.unseenGaps,
    "Keys": "Tab moves between panels and the arrow keys within one. Enter folds a node or " +
      "selects a rule, Escape lets go, and Ctrl+Z undoes.",
  };
  const text = Object.entries(topics).flatMap((
    [title, text],
  ) => [html("h3", {}, title), html("p", {}, text)]);
  return dialog("How to read this", ...text);
}
