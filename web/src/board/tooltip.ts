import { type Child, clamp, fill, html } from "../dom.ts";
import { isStandIn } from "../review/features.ts";
import { count, percent, portion } from "../format.ts";
import { pill, scoreText, swatch, trust } from "../marks.ts";
import type { State } from "../model/state.ts";

const LISTED_CLASSES = 5;

export function tooltip() {
  const element = html("div", { class: "tooltip", role: "tooltip", popover: "manual" });
  function show(x: number, y: number, content: Child[]): void {
    // As a popover it escapes whatever a notebook clips its cells with.
    fill(element, ...content).togglePopover(true);
    const { offsetWidth: width, offsetHeight: height } = element;
    element.style.left = `${clamp(x + 16, 4, innerWidth - width - 8)}px`;
    element.style.top = `${
      Math.max(y + 26 + height > innerHeight ? y - height - 26 : y + 26, 4)
    }px`;
  }
  return { element, show, hide: () => void (element.isConnected && element.togglePopover(false)) };
}

export function aboutNode(state: State, id: number, inTree: boolean): Child[] {
  const { shape, summary: { classes, weighted, imitation, score } } = state;
  const { mix, split } = shape.nodes[id], opened = state.opened.value.has(id);
  const clauses = [...shape.conditions(id).values()].map(({ clause }) => html("li", {}, clause));
  const amount = (weight: number) => weighted ? portion(weight / shape.weight[id]) : count(weight);
  const answers = mix.toSorted((a, b) => b[1] - a[1]).slice(0, LISTED_CLASSES).map((
    [label, weight],
  ) => html("span", {}, swatch(shape, label), `${classes[label].name} ${amount(weight)}`));
  const rest = mix.length - answers.length;
  const rows = `${count(shape.rows[id], "row")} · ${portion(shape.share(id))}`;
  return [
    html(
      "div",
      { class: "top" },
      pill(shape, id),
      html("b", {}, rows),
      state.number(id) > 0 && html("small", {}, `No. ${state.number(id)}`),
    ),
    html(
      "ul",
      {},
      ...clauses,
      !clauses.length && html("li", {}, "All rows"),
      shape.ordered && state.number(id) > 1 && html("li", {}, "that no earlier rule took"),
    ),
    html("p", {}, trust(state, id)),
    (score || shape.nodes[id].observed) && html("p", {}, scoreText(shape, id)),
    !imitation && html("p", { class: "answers" }, ...answers, rest > 0 && `and ${rest} more`),
    inTree && split && opened && html("p", {}, "Asks next: ", html("b", {}, split.question)),
    inTree && split && html("small", {}, opened ? "Click to fold." : "Click to open."),
  ];
}

export function aboutFeature(state: State, at: number): Child[] {
  const { name, endLabels, categories, special } = state.summary.features[at];
  const column = state.summary.columns.find(({ feature }) => feature === at)!;
  const use = state.cut.value.features.find(({ feature }) => feature === at)!;
  return [
    html("b", {}, name),
    html(
      "p",
      {},
      `Importance ${percent(use.importance, 1)}: its share of what these rules explain.`,
    ),
    html("p", {}, `Presence ${percent(use.presence, 1)}: its share of their conditions.`),
    isStandIn(column, use) &&
    html("p", { class: "flag" }, "A stand-in: the model itself hardly uses it."),
    endLabels && html("small", {}, `The histogram runs from ${endLabels[0]} to ${endLabels[1]}.`),
    special &&
    html("small", {}, `Beside it stand: ${special.map(({ name }) => name).join("; ")}.`),
    categories && html("small", {}, `It has ${count(categories.length, "named value")}.`),
  ];
}
