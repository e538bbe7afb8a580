// All the rules at once, beside a board that is too long for the screen. Drag it to move.
import { html, largest } from "../dom.ts";
import type { Shape } from "../model/shape.ts";
import type { Layout } from "./layout.ts";

const WIDTH = 40, HEIGHT = 1000, FEWEST_RULES = 48;

/** With its margins: see tree.css. */
export const minimapWidth = (rules: number[]): number =>
  rules.length < FEWEST_RULES ? 0 : WIDTH + 4;

export function minimap(shape: Shape, scroller: HTMLElement) {
  const canvas = html("canvas", { width: WIDTH, height: HEIGHT });
  const lens = html("i");
  const element = html("div", { class: "minimap", "aria-hidden": true }, canvas, lens);
  let drawn: Layout | undefined;

  function draw(layout: Layout, top: number, height: number): void {
    element.hidden = !minimapWidth(layout.rules);
    lens.style.top = `${100 * top / layout.height}%`;
    lens.style.height = `${100 * height / layout.height}%`;
    if (layout === drawn) return;
    const { rules, tops } = drawn = layout;
    const pen = canvas.getContext("2d")!, scale = HEIGHT / layout.height;
    const most = largest(rules.map((id) => shape.rows[id])) || 1;
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    rules.forEach((id, at) => {
      pen.fillStyle = shape.color(id);
      const length = 4 + (WIDTH - 4) * Math.sqrt(shape.rows[id] / most);
      pen.fillRect(
        0,
        tops[at] * scale,
        length,
        Math.max((tops[at + 1] - tops[at]) * scale * 0.8, 1),
      );
    });
  }

  function follow(event: PointerEvent): void {
    if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { top, height } = element.getBoundingClientRect();
    const along = (event.clientY - top) / height;
    scroller.scrollTop = along * scroller.scrollHeight - scroller.clientHeight / 2;
  }
  element.addEventListener("pointerdown", follow);
  element.addEventListener("pointermove", follow);
  return { element, draw };
}
