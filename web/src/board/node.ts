// A node as a pie of the model's answers, as large as its rows.
// @ts-types="@types/d3-shape"
import { arc, pie } from "d3-shape";
import { html, svg } from "../dom.ts";
import { count, percent } from "../format.ts";
import { pill, slices } from "../marks.ts";
import type { Shape } from "../model/shape.ts";
import { radius } from "./layout.ts";

export function node(shape: Shape, id: number): HTMLElement {
  const { split } = shape.nodes[id];
  const parts = slices(shape, id), size = radius(shape, id);
  const wedges = pie<{ share: number }>().value(({ share }) => share).sort(null)(parts).map((
    { startAngle, endAngle },
    at,
  ) =>
    svg("path", {
      d: arc()({ startAngle, endAngle, innerRadius: 0, outerRadius: size }),
      style: `fill:${parts[at].color}`,
    })
  );
  const figures = `${count(shape.rows[id], "row")} · fidelity ${percent(shape.fidelity(id))}`;
  const rule = shape.ordered ? shape.text(id) : shape.nodes[id].condition?.clause ?? "All rows";
  return html(
    "button",
    {
      type: "button",
      class: "node",
      style: `--radius:${size}px`,
      "data-testid": "node",
      "data-node": id,
      "aria-label": `${rule}: says ${shape.answer(id)}, ${figures}`,
    },
    svg(
      "svg",
      { class: "pie", viewBox: `${-size} ${-size} ${2 * size} ${2 * size}`, "aria-hidden": true },
      !wedges.length && svg("circle", { class: "empty", r: size }),
      ...wedges,
    ),
    split && html("span", { class: "question" }),
    html("span", { class: "answer" }, html("b"), pill(shape, id), figures),
  );
}
