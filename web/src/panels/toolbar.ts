// How the rules are read, ordered and filtered.
import { effect, type Signal } from "@preact/signals-core";
import { button, fill, html, set } from "../dom.ts";
import { capitalised, count, exactPercent } from "../format.ts";
import { orderNote } from "../marks.ts";
import { tabs } from "./tabs.ts";
import type { Order, Reading, State } from "../model/state.ts";

const READINGS: [Reading, string][] = [
  ["ranges", "Ranges"],
  ["conditions", "Conditions"],
  ["sentences", "Sentences"],
  ["tree", "Tree alone"],
];
const ORDERS: [Order, string][] = [
  ["rows", "Most rows first"],
  ["fidelity", "Highest fidelity first"],
  ["weakest", "Lowest fidelity first"],
  ["score", "Highest score first"],
];

export function toolbar(state: State): HTMLElement {
  const { classes, features, imitation, score } = state.summary;
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    title: "A rule's number, a class, words, or such as age > 35",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => state.search.value = search.value);
  effect(() => void (search.value = state.search.value));

  const undo = button({ class: "plain" }, () => state.undo(), "Undo");
  effect(() => void (undo.disabled = !state.history.value.length));

  const showAll = button({ class: "link" }, () => state.showAll());
  effect(() => {
    showAll.hidden = !state.rearranged.value;
    const listed = count(state.listed.value.length);
    fill(
      showAll,
      `${listed} of ${
        count(state.cut.value.rules.length, "rule")
      } · back to the ${state.summary.shape}`,
    );
  });

  const named = (things: { name: string }[]) =>
    things.map(({ name }, at): [number, string] => [at, name]);
  const byName = named(features).sort((a, b) => a[1].toLowerCase() < b[1].toLowerCase() ? -1 : 1);
  const tools = html(
    "div",
    { class: "tools" },
    showAll,
    readings(state),
    search,
    !imitation && menu("Class", state.onlyClass, [[null, "Any class"], ...named(classes)]),
    menu("Feature", state.onlyFeature, [[null, "Any feature"], ...byName]),
    menu("Order", state.order, [
      ["tree", `${capitalised(state.summary.shape)} order`],
      ...ORDERS.filter(([order]) => score || order !== "score"),
    ]),
    state.summary.heldout && levels(state),
  );
  effect(() => void (tools.hidden = state.tab.value !== "rules"));
  return html("div", { class: "toolbar" }, tabs(state), tools, undo);
}

/** How a list is read. It stays in sight whatever hides the stream. */
export function readingOrder(state: State): HTMLElement | null {
  if (!state.shape.ordered) return null;
  const note = html("p", { class: "order" });
  effect(() => {
    const moved = state.rearranged.value
      ? " Some are now hidden or out of order: go by their numbers."
      : "";
    fill(note, orderNote(state.shape) + moved).hidden = state.tab.value !== "rules" ||
      state.printing.value;
  });
  return note;
}

/** An address or Python may set a level that is not on offer. */
function levels({ level }: State): HTMLElement {
  const shares = new Set([0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99]);
  const select = html("select", { "aria-label": "Reliable at" });
  const option = (value: number) => html("option", { value }, `Reliable at ${exactPercent(value)}`);
  select.addEventListener("change", () => level.value = +select.value);
  effect(() => {
    shares.add(level.value);
    if (select.length < shares.size) fill(select, ...[...shares].sort().map(option));
    select.value = `${level.value}`;
  });
  return select;
}

function readings(state: State): HTMLElement {
  const choices = READINGS.filter(([reading]) => reading !== "tree" || !state.shape.ordered).map(
    ([reading, name]) => {
      const choice = button({}, () => {
        state.reading.value = reading;
        if (reading === "tree") state.showAll();
      }, name);
      effect(() => void set(choice, { "aria-pressed": state.shownReading.value === reading }));
      return choice;
    },
  );
  return html("div", { class: "segments", role: "group", "aria-label": "Reading" }, ...choices);
}

function menu<T>(name: string, chosen: Signal<T>, options: [T, string][]): HTMLElement {
  const items = options.map(([, text]) => html("option", {}, text));
  const select = html("select", { "aria-label": name }, ...items);
  select.addEventListener("change", () => chosen.value = options[select.selectedIndex][0]);
  effect(() => {
    select.selectedIndex = options.findIndex(([value]) => value === chosen.value);
  });
  return select;
}
