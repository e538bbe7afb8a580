// The classes, with the fidelity among each one's rows. Pressing one lists only its rules.
// For a score, the ramp that its colours come from.
import { effect } from "@preact/signals-core";
import { button, fill, html, set } from "../dom.ts";
import { count, percent } from "../format.ts";
import { swatch } from "../marks.ts";
import type { State } from "../model/state.ts";
import type { Score } from "../summary.ts";

const ROOM_FOR_WORDS = 4, ROOM_FOR_ALL = 40;

export function legend(state: State): HTMLElement {
  return state.summary.imitation ? ramp(state.summary.score!) : classLegend(state);
}

function ramp({ name, endLabels: [low, high], ramp }: Score): HTMLElement {
  const style = `background:linear-gradient(90deg,${ramp})`;
  const bar = low !== high && [html("i", { class: "ramp", style }), html("b", {}, high)];
  return html(
    "div",
    { class: "legend" },
    html("span", {}, `The model's ${name}`),
    html("b", {}, low),
    ...bar || [],
  );
}

function classLegend(state: State): HTMLElement {
  const { shape, summary: { classes } } = state;
  const terse = classes.length > ROOM_FOR_WORDS;
  const entries = classes.map(({ name, rows }, label) => {
    const figures = html("span");
    const choose = () => state.onlyClass.value = state.onlyClass.value === label ? null : label;
    const entry = button(
      { tabindex: -1 },
      choose,
      swatch(shape, label),
      html("b", {}, name),
      figures,
    );
    effect(() => {
      const matched = percent(state.cut.value.classFidelity[label]);
      const text = terse
        ? `${count(rows)} · ${matched}`
        : count(rows, "row") + (rows ? ` · ${matched} matched` : "");
      if (figures.textContent !== text) fill(figures, text);
    });
    effect(() => void set(entry, { "aria-pressed": state.onlyClass.value === label }));
    return entry;
  });
  const lead = terse ? "The model's answers (rows · matched)" : "The model's answers";
  return html(
    "div",
    {
      class: classes.length > ROOM_FOR_ALL ? "legend long" : "legend",
      role: "group",
      "aria-label": "Classes",
      tabindex: terse ? 0 : null,
    },
    html("span", {}, lead),
    ...entries,
  );
}
