// The tree or the list, and the rule table, as one scrolling picture.
import { batch, computed, effect, signal, untracked } from "@preact/signals-core";
import { button, fill, html, set } from "../dom.ts";
import { count } from "../format.ts";
import type { State } from "../model/state.ts";
import type { Lists } from "../model/lists.ts";
import { Tree } from "../model/tree.ts";
import { branches } from "./branches.ts";
import { flow } from "./flow.ts";
import { listen } from "./gestures.ts";
import { type Layout, layOut } from "./layout.ts";
import { light } from "./lighting.ts";
import { Measures } from "./measures.ts";
import { minimap, minimapWidth } from "./minimap.ts";
import { PATH_HEIGHT, pathLine } from "./path.ts";
import { table } from "./table.ts";
import { tooltip } from "./tooltip.ts";

const PAPER = { width: 700, height: 680 };
const OVERSCAN = 90;
// Up to this many rules all are drawn, so that the browser's own search finds them.
const DRAWN_WHOLE = 64;

/** The part of the board to draw, and the node that has the keyboard's place. */
export interface Frame {
  layout: Layout;
  seenTop: number;
  seenBottom: number;
  level: number;
  top: number;
  bottom: number;
  left: number;
  right: number;
  cursor: number;
}

export function board(state: State): HTMLElement {
  const { shape } = state;
  const panels = [
    shape instanceof Tree ? branches(state, shape) : flow(shape as Lists),
    table(state),
  ];
  const sheet = html("div", { class: "sheet" }, ...panels.map(({ element }) => element));
  const scroller = html("div", { class: "scroller" }, sheet);
  const nothing = html("p", { class: "nothing" }, "No rule in this cut matches.");
  const sideways = () => scroller.scrollBy({ left: width.value / 2, behavior: "smooth" });
  const more = button({ class: "plain more", tabindex: -1 }, sideways);
  const map = minimap(shape, scroller), tip = tooltip(), path = pathLine(shape);
  const tooLarge = html("p", { class: "aside" });

  const picture = html("div", { class: "picture" }, scroller, map.element, nothing, more);
  const element = html("div", { class: "board" }, tooLarge, path.element, picture, tip.element);

  const room = signal(innerWidth), height = signal(innerHeight);
  // Known before the map appears, so that its coming and going needs no second layout.
  const width = computed(() => room.value - minimapWidth(state.listed.value));
  const scrolled = signal({ top: 0, left: 0 });
  const cursor = signal(0), drawn = signal<HTMLElement[]>([]);
  const measures = new Measures(shape);
  const layout = computed(() => {
    const { nodes, features } = state.cut.value, rearranged = state.rearranged.value;
    const chosen = state.reading.value, first = state.onlyFeature.value;
    return layOut(measures, {
      nodes,
      rules: state.listed.value,
      // The column that the rules are filtered by comes first, so that it is in view.
      features: features.map(({ feature }) => feature).sort((a, b) =>
        +(b === first) - +(a === first)
      ),
      rearranged,
      ...state.printing.value ? { reading: "tree", ...PAPER } : {
        reading: rearranged && chosen === "tree" ? null : chosen,
        width: width.value,
        height: height.value,
      },
    });
  });
  effect(() => void (state.shownReading.value = layout.value.reading));

  function measure(): void {
    const { scrollTop: top, scrollLeft: left } = scroller, last = scrolled.peek();
    if (top !== last.top || left !== last.left) scrolled.value = { top, left };
  }
  /** A node that was just folded or opened stays in sight, however much appears or goes above it. */
  let clicked: number | null = null;
  scroller.addEventListener("scroll", measure, { passive: true });
  const sizes = new ResizeObserver(() => {
    if (!scroller.clientWidth || state.printing.peek()) return;
    const whole = scroller.clientWidth + minimapWidth(state.listed.peek());
    batch(() => [room.value, height.value] = [whole, element.clientHeight]);
  });
  for (const each of [scroller, element]) sizes.observe(each);
  // Rules in another order are read from their top.
  effect(() => {
    void [state.order.value, state.onlyClass.value, state.onlyFeature.value, state.search.value];
    scroller.scrollTo(0, 0);
    untracked(measure);
  });

  effect(() => {
    const now = layout.value, printing = state.printing.value;
    const long = now.heads + now.height > height.value && now.places.size > 1;
    path.element.hidden = printing || shape.ordered || !long;
    const seen = printing
      ? now.height
      : height.value - now.heads - (path.element.hidden ? 0 : PATH_HEIGHT);
    // A shorter cut pulls the scroll position back, but only after this frame is drawn.
    const wanted = showing(now, clicked, scrolled.value.top, seen);
    const top = Math.max(Math.min(wanted, now.height - seen), 0);
    const left = Math.min(scrolled.value.left - now.treeWidth, now.tableWidth - width.value);
    const reach = now.rules.length > DRAWN_WHOLE ? OVERSCAN : Infinity;
    const frame = {
      seenTop: top,
      seenBottom: top + seen,
      level: state.level.value,
      layout: now,
      top: top - reach,
      bottom: top + seen + reach,
      left: left - reach,
      right: left + width.value + reach,
      cursor: cursor.value,
    };
    const fit = Math.min(PAPER.height / now.height, PAPER.width / now.treeWidth, 1);
    const style = printing
      ? `height:${now.height}px;zoom:${fit}`
      : `height:${now.height + now.heads}px;--heads:${now.heads}px`;
    set(sheet, {
      style,
      "data-reading": now.reading,
      "data-fit": now.fit,
      "data-scores": now.scores,
      "data-counts": now.counts,
    });
    element.hidden = printing ? shape.ordered : state.tab.value !== "rules";
    tooLarge.hidden = !(picture.hidden = printing && fit < 0.5);
    fill(
      tooLarge,
      picture.hidden &&
        `A tree of ${
          count(now.rules.length, "rule")
        } is too large to print. Every rule is listed below.`,
    );
    if (!path.element.hidden) path.draw(now, top, top + seen, width.value);
    const beyond = now.columns.filter((at) => at.left + at.width - 8 > left + width.value).length;
    more.hidden = !beyond;
    more.textContent = `${count(beyond, "more feature")} →`;
    sheet.classList.toggle("sideways", scrolled.value.left > 0);
    nothing.hidden = now.rules.length > 0;
    drawn.value = untracked(() => panels.flatMap(({ draw }) => draw(frame)));
    map.draw(now, top, seen);
  });
  effect(() => light(state, drawn.value));

  /** Scroll just far enough to show a node or its rule. */
  function reveal(id: number): void {
    const now = layout.peek();
    scroller.scrollTop = showing(now, id, scroller.scrollTop, scroller.clientHeight - now.heads);
    measure();
  }
  listen(state, scroller, tip, (id, kind) => {
    reveal(cursor.value = id);
    sheet.querySelector<HTMLElement>(`[data-testid=${kind}][data-node="${id}"]`)
      ?.focus({ preventScroll: true });
  });
  scroller.addEventListener("click", (event) => {
    const node = (event.target as Element).closest<HTMLElement>("[data-node]")?.dataset.node;
    if (!node || event.detail > 1) return;
    clicked = Number(node);
    requestAnimationFrame(() => {
      clicked = null;
      batch(() => reveal(cursor.value = Number(node)));
    });
  }, { capture: true });
  effect(() => {
    const id = state.selected.value;
    if (id !== null) requestAnimationFrame(() => reveal(id));
  });
  return element;
}

/** The scroll position nearest to `top` at which a node or its rule is among the `seen` pixels. */
function showing({ places, rules, tops }: Layout, id: number | null, top: number, seen: number) {
  const at = rules.indexOf(id!), y = places.get(id!)?.y;
  if (at < 0 && y === undefined) return top;
  const [from, to] = at < 0 ? [y! - 30, y! + 30] : tops.slice(at, at + 2);
  return Math.min(Math.max(top, to - seen), from);
}
