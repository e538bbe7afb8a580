// Type or paste one row, and see its path through the rules.
import { batch } from "@preact/signals-core";
import { button, type Child, dialog, fill, html } from "../dom.ts";
import { scoreText, sentence, trust } from "../marks.ts";
import type { State } from "../model/state.ts";
import type { Feature } from "../summary.ts";
import { type Cell, readLine } from "./line.ts";
import { route } from "./routing.ts";
import { HINTS, Reader, valueText } from "./values.ts";

export function lookupDialog(state: State): HTMLDialogElement {
  const { features, layout } = state.summary, reader = new Reader(layout);
  const result = html("div", { class: "path", role: "status" });
  const pasted = html("textarea", {
    rows: 2,
    "aria-label": "Paste a row",
    placeholder: "Paste a row here, with or without its header line, or as JSON. Or type below.",
  });
  const used = state.cut.value.features.map(({ feature }) => feature);
  const fields = new Map(used.map((at) => [at, field(features[at], at, follow)]));

  function follow(): void {
    const cells = [...fields].flatMap(([at, { cell }]) => cell() ? [[at, cell()!] as const] : []);
    const read = cells.map(([at, cell]): [number, Read] => [
      at,
      { text: cell.text?.trim() ?? "", values: reader.values(features[at], cell) },
    ]);
    fill(result, ...outcome(state, new Map(read), () => element.close()));
  }

  pasted.addEventListener("input", () => {
    // Nothing of the last row may stay, whether or not this one can be read.
    for (const each of fields.values()) each.put(null);
    const wanted = used.flatMap((at) => features[at].dummies?.columns ?? [features[at].column]);
    try {
      if (pasted.value.trim()) {
        const cells = readLine(pasted.value, wanted, layout);
        for (const [at, each] of fields) each.put(reader.cell(features[at], cells));
      }
      follow();
    } catch (error) {
      fill(result, (error as Error).message);
    }
  });
  const form = html(
    "div",
    { class: "fields" },
    ...[...fields.values()].map((each) => each.element),
  );
  const element = dialog("Look up a row", pasted, form, result);
  follow();
  return element;
}

/** A gap has a box of its own, since any word for it could be a category. */
function field(feature: Feature, at: number, changed: () => void) {
  const { name, kind, categories, names, special = [], dummies } = feature;
  const hint = HINTS[kind],
    input = html("input", {
      list: `values-${at}`,
      placeholder: hint.split(" such")[0],
      title: hint,
    });
  const offered = [
    ...names ?? categories ??
      (kind === "boolean" ? ["true", "false"] : special.map(({ name }) => name)),
    ...dummies?.blank ? [dummies.blank] : [],
  ].map((value) => html("option", { value }));
  const gap = html("input", { type: "checkbox", "aria-describedby": `name-${at}` });
  let cell: Cell | null = null;
  const put = (given: Cell | null) => {
    cell = given;
    input.value = given?.text ?? "";
    gap.checked = given?.text === null || (given?.text === "" && given.from !== "text");
  };
  input.addEventListener("input", () => {
    cell = input.value ? { text: input.value, from: "keys" } : null;
    gap.checked = false;
    changed();
  });
  gap.addEventListener("change", () => {
    put(gap.checked ? { text: null, from: "keys" } : null);
    changed();
  });
  const element = html(
    "div",
    {},
    html("label", {}, html("span", { id: `name-${at}` }, name), input),
    html("label", { class: "tick-box" }, gap, "missing"),
    html("datalist", { id: `values-${at}` }, ...offered),
  );
  return { element, put, cell: () => cell };
}

/** A cell, and every value that it could stand for. */
interface Read {
  text: string;
  values: number[];
}

function outcome(state: State, cells: Map<number, Read>, close: () => void): Child[] {
  const { shape, summary } = state, row = new Map<number, number>();
  for (const [at, { text, values }] of cells) {
    const { name, kind, coded } = summary.features[at];
    if (!values.length) return [`${name} must be ${HINTS[coded ?? kind]}, not “${text}”.`];
    if (values.length === 1) row.set(at, values[0]);
  }
  const { steps, rule: id, lacks } = route(shape, state.opened.value, row);
  const isUnknown = (at: number) => {
    const { dummies, categories } = summary.features[at];
    return !dummies && !!categories && row.get(at) === categories.length;
  };
  const asRead = (at: number) => {
    const feature = summary.features[at], { text = "" } = cells.get(at) ?? {};
    const asTyped = !row.has(at) || feature.dummies || isUnknown(at) ||
      (feature.kind === "duration" && text);
    return asTyped ? text || "?" : valueText(feature, row.get(at)!);
  };
  const path = html(
    "ol",
    {},
    ...steps.map(({ question, features, yes }) =>
      html(
        "li",
        {},
        `${question}? `,
        html("b", {}, yes ? "yes" : "no"),
        html("small", {}, ` (${features.map(asRead).join(", ")}) `),
        features.some(isUnknown) &&
          html("span", { class: "flag" }, "Not a known value: check its spelling."),
      )
    ),
  );
  if (id === undefined) return [path, whyNoRule(summary.features[lacks!], cells.get(lacks!))];

  const show = () => {
    batch(() => {
      state.showAll();
      state.tab.value = "rules";
      state.selected.value = id;
    });
    close();
  };
  return [
    path,
    html("p", { class: "sentence", "data-found": shape.node(id) }, ...sentence(shape, id)),
    html("p", {}, `${trust(state, id)} ${scoreText(shape, id)}`),
    button({ class: "plain" }, show, `Show in the ${summary.shape}`),
  ];
}

function whyNoRule(feature: Feature, cell?: Read): string {
  const { name, hasGaps, closed, categories } = feature;
  if (!cell) return `Next, fill in ${name}${hasGaps ? ", or tick “missing”" : ""}.`;
  if (cell.values.length > 1) {
    const meanings = cell.values.map((value) => valueText(feature, value)).join(" or ");
    const remedy = categories
      ? "Choose it from the list, tick “missing”, or type “(other)”."
      : "Type it so that it can be read only one way.";
    return `“${cell.text}” in ${name} could mean ${meanings}. ${remedy}`;
  }
  const outside = closed && (feature.dummies || cell.values[0] === categories!.length);
  return `This row gets no rule: ${name} ${
    outside ? "has none of the values that it can have" : "is missing, which it never was before"
  }.`;
}
