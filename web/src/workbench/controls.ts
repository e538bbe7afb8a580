// One control of the form. Whatever its kind, it holds a list of texts, as a query does.
// @ts-types="@types/d3-dsv"
import { csvFormatRow, csvParseRows } from "d3-dsv";
import { fill, html } from "../dom.ts";
import type { Spec } from "./server.ts";

export interface Control {
  spec: Spec;
  element: HTMLElement;
  input: HTMLInputElement | HTMLSelectElement | HTMLButtonElement;
  get(): string[];
  /** A column that is not on offer is left out. */
  set(values: string[]): void;
  offer(names: string[]): void;
}

// A longer list of columns can be searched.
const FEW_COLUMNS = 12;

export const options = (pairs: readonly string[][]) =>
  pairs.map(([value, text = value]) => html("option", { value }, text));

export function control(spec: Spec): Control {
  const { kind, label, hint } = spec;
  const { input, beside, ...rest } = kind === "columns"
    ? several(spec)
    : kind === "column" || kind === "choice"
    ? one(spec)
    : typed(spec);
  input.ariaLabel = label;
  const title = kind === "words" ? `${hint} Separate several with commas.` : hint;
  const element = html("div", { title }, html("label", {}, html("span", {}, label), input), beside);
  return { spec, element, input, ...rest };
}

function one({ kind, unset, choices }: Spec) {
  const input = html("select"), get = () => input.value ? [input.value] : [];
  const set = ([value = ""]: string[]) => {
    // The command line knows more encodings than the list does.
    const known = [...input.options].some((option) => option.value === value);
    if (!known && kind === "choice") input.append(...options([[value]]));
    input.value = known || kind === "choice" ? value : "";
  };
  const offer = (names: string[]) => {
    const held = get();
    fill(input, ...options([["", unset], ...choices, ...names.map((name) => [name])]));
    set(held);
  };
  offer([]);
  return { input, beside: null, get, set, offer };
}

function typed({ name, kind, unset }: Spec) {
  const beside = html("datalist", { id: `offered-${name}` });
  const input = html("input", {
    placeholder: unset,
    ...kind === "number" ? { type: "number", step: "any" } : { list: beside.id },
  });
  const words = () => csvParseRows(input.value.replace(/, +"/g, ',"'))[0] ?? [];
  return {
    input,
    beside,
    get: () => (kind === "words" ? words() : [input.value]).map((w) => w.trim()).filter(Boolean),
    set: (values: string[]) =>
      input.value = kind === "words" ? csvFormatRow(values) : values[0] ?? "",
    offer: (names: string[]) => fill(beside, ...options(names.map((each) => [each]))),
  };
}

/** A button that opens a list of boxes to tick. */
function several({ label, unset }: Spec) {
  const input = html("button", { type: "button", class: "plain picker" });
  const search = html("input", {
    type: "search",
    placeholder: "Find",
    "aria-label": "Find a column",
  });
  const list = html("div");
  const beside = html(
    "div",
    { popover: "auto", role: "group", "aria-label": `${label}: columns` },
    search,
    list,
  );
  let names: string[] = [], chosen = new Set<string>();
  const get = () => names.filter((name) => chosen.has(name));
  const set = (values: string[]) => {
    chosen = new Set(values);
    fill(input, get().join(", ") || unset);
  };
  const box = (name: string) => {
    const tick = html("input", { type: "checkbox", checked: chosen.has(name) ? "" : null });
    tick.onchange = () => set(tick.checked ? [...get(), name] : get().filter((n) => n !== name));
    return html("label", { class: "tick-box" }, tick, name);
  };
  search.oninput = () => {
    const found = names.filter((name) => name.toLowerCase().includes(search.value.toLowerCase()));
    fill(list, ...found.map(box));
  };
  search.onkeydown = (event) => void (event.key === "Enter" && event.preventDefault());
  input.popoverTargetElement = beside;
  beside.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const { left, bottom } = input.getBoundingClientRect();
    beside.style.cssText = `--left:${left}px;--top:${bottom + 4}px`;
    search.hidden = names.length <= FEW_COLUMNS;
    search.value = "";
    fill(list, ...names.map(box));
  });
  const offer = (offered: string[]) => {
    const held = get();
    names = offered;
    set(held);
  };
  set([]);
  return { input, beside, get, set, offer };
}
