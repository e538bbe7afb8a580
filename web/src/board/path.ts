// Long branches run off the screen, so a line above the board says what leads to the rules on it.
import { fill, html, textWidth } from "../dom.ts";
import type { Shape } from "../model/shape.ts";
import { type Layout, rowAt } from "./layout.ts";
import { lineCount, words } from "./text.ts";

export const PATH_HEIGHT = 36;

export function pathLine(shape: Shape) {
  const element = html("p", { class: "within", style: `height:${PATH_HEIGHT}px` });

  function draw(layout: Layout, top: number, bottom: number, width: number): void {
    const [first, last] = [top + 4, bottom - 4].map((y) =>
      shape.path(layout.rules[rowAt(layout, y)])
    );
    const shared = first.findLast((id) => last.includes(id) && !layout.rules.includes(id)) ?? 0;
    const clauses = [...shape.conditions(shared).values()].map(({ clause }) => clause);
    // Whole clauses give way, from the middle, so that no number is ever cut short.
    const texts = clauses.map((_, gone) => {
      const from = Math.ceil((clauses.length - gone) / 2);
      return clauses.toSpliced(from, gone, ...gone ? [`${gone} more`] : []).join(" and ");
    });
    const lead = "All rules in view: ", room = width - 40;
    const fitting = texts.find((text) =>
      textWidth(text) < 2 * room && lineCount(words(lead + text), room) <= 2
    );
    const text = clauses.length
      ? fitting ?? `${clauses.length} conditions in common`
      : "no condition in common";
    if (element.textContent !== lead + text) {
      fill(element, html("span", {}, html("small", {}, lead), text));
    }
    element.title = clauses.join(" and ");
  }
  return { element, draw };
}
