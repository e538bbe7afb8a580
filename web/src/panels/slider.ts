// Panel A's slider, which runs along the curve of fidelity against size.
import { effect } from "@preact/signals-core";
// @ts-types="@types/d3-scale"
import { scaleLinear, scaleLog } from "d3-scale";
// @ts-types="@types/d3-shape"
import { line } from "d3-shape";
import { clamp, html, largest, set, svg } from "../dom.ts";
import { capitalised, count, percent } from "../format.ts";
import { measuresOf } from "../model/measures.ts";
import type { State } from "../model/state.ts";

const WIDTH = 340, HEIGHT = 74, LEFT = 46, RIGHT = WIDTH - 14, TOP = 8, FLOOR = 54;

export function slider(state: State): HTMLElement {
  const { rules } = state.summary.curve, measures = measuresOf(state);
  const name = measures.map(({ name }) => name).join(" and ");
  const shares = measures.flatMap(({ curve }) => curve).filter((share) => !Number.isNaN(share));
  const most = rules.at(-1)!, low = Math.min(...shares, 1), high = Math.max(...shares, low);
  const x = scaleLog([1, Math.max(most, 2)], [LEFT, RIGHT]);
  const y = scaleLinear([low, high], [FLOOR - 4, TOP]).clamp(true);

  const curves = measures.map(({ curve }) =>
    line<number>((size) => x(size), (_, at) => y(curve[at])).defined((_, at) =>
      !Number.isNaN(curve[at])
    )(rules)
  );
  const stem = svg("line", { class: "stem", y2: FLOOR });
  const handles = measures.map((_, at) => svg("circle", { class: "handle", r: at ? 4 : 6 }));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true },
    curves[0] && svg("path", { class: "under", d: `${curves[0]}V${FLOOR}H${LEFT}Z` }),
    ...curves.map((d, at) => svg("path", { class: at ? "curve second" : "curve", d })),
    ...axisLabels(low, high).map(([share, text]) =>
      svg("text", { class: "share", x: LEFT - 7, y: y(share) + 4, "text-anchor": "end" }, text)
    ),
    ...sizeTicks(most, x).map((size) =>
      svg(
        "text",
        { x: x(size), y: HEIGHT - 5, "text-anchor": "middle" },
        size === 1 ? "1 rule" : count(size),
      )
    ),
    stem,
    ...handles,
  );
  const control = html("div", {
    class: "slider",
    role: "slider",
    tabindex: 0,
    "data-testid": "fidelity-slider",
    "aria-label": `${capitalised(name)}: number of rules`,
    "aria-valuemin": 1,
    "aria-valuemax": most,
  }, picture);

  effect(() => {
    const cut = state.cut.value;
    const reached = measures.map(({ of }) => of(cut)), cx = x(cut.rules.length);
    handles.forEach((handle, at) => set(handle, { cx, cy: y(reached[at] || 0) }));
    set(stem, { x1: cx, x2: cx, y1: y(largest(reached.map((share) => share || 0))) });
    const texts = measures.map(({ name }, at) => `${name} ${percent(reached[at], 1)}`);
    set(control, {
      "aria-valuenow": cut.rules.length,
      "aria-valuetext": [count(cut.rules.length, "rule"), ...texts].join(", "),
    });
  });

  const moveTo = (place: number, amend = false) =>
    state.open(state.shape.bestCut(clamp(place, 0, rules.length - 1)), amend);
  const atMost = (size: number) => rules.findLastIndex((rules) => rules <= size);

  control.addEventListener("keydown", (event) => {
    const now = state.cut.value.rules.length;
    const more = atMost(now) + 1, fewer = atMost(now - 1);
    const place = {
      Home: 0,
      End: rules.length - 1,
      ArrowRight: more,
      ArrowUp: more,
      ArrowLeft: fewer,
      ArrowDown: fewer,
      PageUp: Math.max(atMost(2 * now), more),
      PageDown: atMost(now / 2),
    }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    moveTo(place);
  });

  // One undo takes back a whole drag, from its first step that changed anything.
  let dragged = -1, changed = false;
  const nearest = (event: PointerEvent) => {
    const box = picture.getBoundingClientRect();
    const at = (event.clientX - box.left) * WIDTH / box.width;
    const gaps = rules.map((size) => Math.abs(x(size) - clamp(at, LEFT, RIGHT)));
    return gaps.indexOf(Math.min(...gaps));
  };
  control.addEventListener("pointerdown", (event) => {
    if (event.button || event.ctrlKey) return;
    control.setPointerCapture(event.pointerId);
    changed = moveTo(dragged = nearest(event));
  });
  control.addEventListener("pointermove", (event) => {
    if (!control.hasPointerCapture(event.pointerId) || nearest(event) === dragged) return;
    changed = moveTo(dragged = nearest(event), changed) || changed;
  });
  return html(
    "div",
    { class: "chooser" },
    html("span", {}, `${capitalised(name)}${measures[1] ? " (dashed)" : ""}: drag along the curve`),
    control,
  );
}

/** With as many digits as it takes to tell the two ends apart. Ends that are all but one get one. */
function axisLabels(low: number, high: number): [number, string][] {
  const digits = [0, 1, 2].find((each) => high - low >= 0.02 / 10 ** each);
  if (digits === undefined) return [[high, percent(high, high % 1 ? 2 : 0)]];
  return [low, high].map((share) => [share, percent(share, digits)]);
}

function sizeTicks(most: number, x: (size: number) => number): number[] {
  const ticks = [1];
  for (let size = 2; size < most; size *= 2) {
    if (x(size) - x(ticks.at(-1)!) > 44 && x(most) - x(size) > 34) ticks.push(size);
  }
  return most > 1 ? [...ticks, most] : ticks;
}
