// The classes, with the fidelity among each one's rows. Pressing one lists only its rules.
import { effect } from "@preact/signals-core";
import { button, fill, html, set } from "../dom.ts";
import { count, percent } from "../format.ts";
import { swatch } from "../marks.ts";
import type { State } from "../model/state.ts";

const ROOM_FOR_WORDS = 4;

export function legend(state: State): HTMLElement {
  const { tree, summary: { classes } } = state;
  const terse = classes.length > ROOM_FOR_WORDS;
  const entries = classes.map(({ name, rows }, label) => {
    const figures = html("span");
    const choose = () => state.onlyClass.value = state.onlyClass.value === label ? null : label;
    const entry = button(
      { tabindex: -1 },
      choose,
      swatch(tree, label),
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
    { class: "legend", role: "group", "aria-label": "Classes", tabindex: terse ? 0 : null },
    html("span", {}, lead),
    ...entries,
  );
}
