// Panel B for a list: the rows run down as one stream, and each rule draws off its own.
import { html, keyed, set, svg } from "../dom.ts";
import { portion } from "../format.ts";
import type { Lists } from "../model/lists.ts";
import type { Frame } from "./board.ts";
import { STREAM } from "./layout.ts";
import { node } from "./node.ts";

const THICKEST = 24;

export function flow(shape: Lists) {
  // A rare class would be a hairline among all rows, so with a focus the stream is that class.
  const { focus, classes } = shape.summary, wanted = focus && classes[focus.label];
  const shareOf = (id: number) => wanted?.tested ? shape.partOfFocus(id) : shape.share(id);
  const title = wanted?.tested ? `Not yet caught, of ${wanted.name}` : "Rows left";
  const ribbons = svg("svg", { class: "edges ribbons", "aria-hidden": true });
  const labels = html("div", { "aria-hidden": true });
  const nodeLayer = html("div", { role: "group", "aria-label": "List" });
  const element = html(
    "div",
    { class: "tree flow" },
    html("div", { class: "heads" }, html("p", {}, title)),
    html("div", { class: "body" }, ribbons, labels, nodeLayer),
  );
  const showRibbons = keyed(ribbons, (id) => svg("path", { "data-edge": id }));
  const showLabels = keyed(labels, () => html("small", { class: "left" }));
  const showNodes = keyed(nodeLayer, (id) => node(shape, id));

  function draw({ layout, cursor }: Frame): HTMLElement[] {
    const { places, tops } = layout, ids = [...places.keys()];
    element.style.width = `${layout.treeWidth}px`;
    element.classList.toggle("folded", !ids.length);
    set(ribbons, { width: layout.treeWidth, height: layout.height });
    const paths = showRibbons(ids), texts = showLabels(ids), nodes = showNodes(ids);
    const tabStop = places.has(cursor) ? cursor : ids[0];
    let left = 1;
    for (const [at, id] of ids.entries()) {
      const { x, y } = places.get(id)!, share = shareOf(id);
      const rowHeight = tops[at + 1] - tops[at];
      const d = ribbon(left, share, x, y, rowHeight);
      set(paths.get(id)!, { d, style: `fill:${shape.color(id)}` });
      set(texts.get(id)!, { style: `top:${y - rowHeight / 2}px` }).textContent = portion(
        +left.toFixed(9),
      );
      nodes.get(id)!.style.translate = `${x}px ${y}px`;
      set(nodes.get(id)!, { tabindex: id === tabStop ? 0 : -1, "data-leaf": true });
      left = Math.max(left - share, 0);
    }
    return [...paths.values(), ...nodes.values()] as HTMLElement[];
  }
  return { element, draw };
}

/** From the top of the stream, down its right side, and round to the rule at `x`, `y`. */
function ribbon(left: number, share: number, x: number, y: number, rowHeight: number): string {
  const inner = STREAM.left + STREAM.width * left;
  const outer = inner - Math.max(STREAM.width * share, 0.75);
  const half = Math.max(THICKEST * share, 1) / 2, turn = y - rowHeight / 2;
  const end = Math.min(inner + rowHeight / 2, x);
  return `M${outer},0V${turn}Q${outer},${y + half} ${end},${y + half}H${x}V${y - half}H${end}` +
    `Q${inner},${y - half} ${inner},${turn}V0Z`;
}
