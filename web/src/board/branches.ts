// Panel B: the tree, as pies joined by edges.
import { clamp, fill, html, keyed, set, svg } from "../dom.ts";
import type { State } from "../model/state.ts";
import type { Tree } from "../model/tree.ts";
import type { Frame } from "./board.ts";
import { LARGEST_RADIUS, type Place, radius } from "./layout.ts";
import { node } from "./node.ts";
import { labelLines } from "./text.ts";

const WIDEST_EDGE = 15;

export function branches(state: State, tree: Tree) {
  const edgeLayer = svg("svg", { class: "edges", "aria-hidden": true });
  const nodeLayer = html("div", { role: "group", "aria-label": "Tree" });
  const body = html("div", { class: "body" }, edgeLayer, nodeLayer);
  const hint = html(
    "p",
    {},
    "Upper branch: yes",
  );
  const element = html("div", { class: "tree" }, html("div", { class: "heads" }, hint), body);
  const showEdges = keyed(edgeLayer, (id) => edge(tree, id));
  const showNodes = keyed(nodeLayer, (id) => node(tree, id));

  function draw({ layout, top, bottom, seenTop, seenBottom, cursor }: Frame): HTMLElement[] {
    const places = new Map(layout.places), root = places.get(0);
    // The root keeps to the screen, however long its branches are.
    const pinned = root && clamp(root.y, seenTop + LARGEST_RADIUS, seenBottom - LARGEST_RADIUS);
    if (root && places.size > 1) places.set(0, { ...root, y: pinned! });
    element.classList.toggle("pinned", places.size > 1 && pinned !== root?.y);
    element.style.width = `${layout.treeWidth}px`;
    hint.hidden = places.size < 3;
    set(edgeLayer, { width: layout.treeWidth, height: layout.height });
    const inView = (a: Place, b = a) => Math.max(a.y, b.y) >= top && Math.min(a.y, b.y) <= bottom;
    const ids = [...places.keys()];

    const above = (id: number) => places.get(tree.parent[id])!;
    const edges = showEdges(ids.filter((id) => id && inView(places.get(id)!, above(id))));
    for (const [id, path] of edges) set(path, { d: elbow(above(id), places.get(id)!) });

    const tabStop = tree.path(cursor).findLast((id) => places.has(id));
    const nodes = showNodes(
      ids.filter((id) => id === tabStop || inView(places.get(id)!)).sort((a, b) => a - b),
    );
    for (const [id, shown] of nodes) {
      const { x, y } = places.get(id)!, opened = state.opened.peek().has(id);
      const room = layout.leafX - LARGEST_RADIUS - x - radius(tree, id) - 6;
      shown.style.translate = `${x}px ${y}px`;
      const passing = id > 0 && opened && pinned !== root?.y;
      shown.classList.toggle("beneath", passing && Math.abs(y - pinned!) < 2 * LARGEST_RADIUS);
      const { split } = tree.nodes[id], label = shown.querySelector<HTMLElement>(".question");
      if (opened && split && label!.dataset.room !== `${room}`) {
        const lines = labelLines(split, tree.summary.features[split.feature].name, room);
        fill(set(label!, { "data-room": room }), lines.join("\n"));
      }
      if (!opened) fill(shown.querySelector(".answer b")!, `${state.number(id)}`);
      set(shown, {
        tabindex: id === tabStop ? 0 : -1,
        "data-leaf": !opened,
        "aria-expanded": tree.nodes[id].split ? opened : null,
      });
    }
    return [...edges.values(), ...nodes.values()] as HTMLElement[];
  }
  return { element, draw };
}

function edge(tree: Tree, id: number): SVGElement {
  return svg("path", {
    "data-edge": id,
    style: `--class:${tree.color(id)}`,
    "stroke-width": Math.max(WIDEST_EDGE * tree.share(id), 1.5),
  });
}

function elbow(from: Place, to: Place): string {
  const bend = Math.min(18, to.x - from.x);
  const turn = to.y - clamp(to.y - from.y, -bend, bend);
  return `M${from.x},${from.y}V${turn}Q${from.x},${to.y} ${from.x + bend},${to.y}H${to.x}`;
}
