// What the pointer and the keys do on the board.
import { batch } from "@preact/signals-core";
import { clamp } from "../dom.ts";
import type { State } from "../model/state.ts";
import { aboutFeature, aboutNode, type tooltip } from "./tooltip.ts";

const TARGETS = "[data-node], [role=columnheader][data-feature]";

export function listen(
  state: State,
  scroller: HTMLElement,
  tip: ReturnType<typeof tooltip>,
  moveFocus: (id: number, kind: string) => void,
): void {
  const targetOf = (event: Event) => (event.target as Element).closest<HTMLElement>(TARGETS);

  function point(target: HTMLElement | null, x = 0, y = 0): void {
    const { node, feature, testid } = target?.dataset ?? {};
    batch(() => {
      state.hoveredNode.value = node ? Number(node) : null;
      state.hoveredFeature.value = feature ? Number(feature) : null;
    });
    if (node) tip.show(x, y, aboutNode(state, Number(node), testid === "node"));
    else if (feature) tip.show(x, y, aboutFeature(state, Number(feature)));
    else tip.hide();
  }

  function press(target: HTMLElement | null): void {
    const { node, feature, testid } = target?.dataset ?? {};
    tip.hide();
    if (testid === "node") state.toggle(Number(node));
    else if (node) state.select(Number(node));
    else if (feature) {
      const { onlyFeature } = state;
      onlyFeature.value = onlyFeature.value === Number(feature) ? null : Number(feature);
    }
  }

  scroller.addEventListener("pointermove", (event) => point(targetOf(event), event.x, event.y));
  scroller.addEventListener("pointerleave", () => point(null));
  scroller.addEventListener("wheel", tip.hide, { passive: true });
  // After a first click the tree moves, and a second would land on another node.
  scroller.addEventListener("click", (event) => event.detail < 2 && press(targetOf(event)));
  scroller.addEventListener("focusout", () =>
    queueMicrotask(() => {
      if (!scroller.matches(":focus-within")) point(null);
    }));
  scroller.addEventListener("focusin", (event) => {
    const target = targetOf(event);
    if (!target?.matches(":focus-visible")) return;
    const { left, top, height } = target.getBoundingClientRect();
    point(target, left, top + height / 2);
  });
  scroller.addEventListener("keydown", (event) => {
    const target = targetOf(event), kind = target?.dataset.testid;
    if (event.key === "Escape") tip.hide();
    if (!target || !kind) return;
    const next = neighbour(state, Number(target.dataset.node), kind, event.key);
    if (next !== undefined) moveFocus(next, kind);
    else if (kind === "rule" && ["Enter", " "].includes(event.key)) press(target);
    else return;
    event.preventDefault();
  });
}

function neighbour(state: State, id: number, kind: string, key: string): number | undefined {
  const line = kind === "rule" ? state.listed.value : state.cut.value.nodes;
  const at = line.indexOf(id);
  const to = {
    ArrowUp: at - 1,
    ArrowDown: at + 1,
    PageUp: at - 10,
    PageDown: at + 10,
    Home: 0,
    End: line.length,
  }[key];
  if (to !== undefined) return line[clamp(to, 0, line.length - 1)];
  if (kind === "rule" || state.shape.ordered) return undefined;
  if (key === "ArrowLeft") return state.shape.path(id).at(-2) ?? 0;
  if (key === "ArrowRight") return state.opened.value.has(id) ? id + 1 : id;
}
