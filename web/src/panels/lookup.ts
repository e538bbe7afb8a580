// Type or paste one row, and see its path through the rules.
import { batch } from "@preact/signals-core";
// @ts-types="@types/d3-dsv"
import { dsvFormat } from "d3-dsv";
import { button, dialog, fill, html } from "../dom.ts";
import { count } from "../format.ts";
import { scoreText, sentence, trust } from "../marks.ts";
import { HINTS, readValue, route } from "../model/routing.ts";
import type { State } from "../model/state.ts";
import type { Feature } from "../summary.ts";

export function lookupDialog(state: State): HTMLDialogElement {
  const { shape, summary } = state;
  const fields = html("div", { class: "fields" }),
    result = html("div", { class: "path", role: "status" });
  const pasted = html("textarea", {
    rows: 2,
    "aria-label": "Paste a row",
    placeholder: "Paste a row here, with or without its header line, or as JSON. Or type below.",
  });
  const inputs = new Map(state.cut.value.features.map(({ feature: at }) => {
    const { name, kind, categories, names, special = [], dummies } = summary.features[at];
    const input = html("input", {
      list: `values-${at}`,
      placeholder: HINTS[kind].split(" such")[0],
      title: HINTS[kind],
    });
    const values = [
      ...names ?? categories ??
        (kind === "boolean" ? ["true", "false"] : special.map(({ name }) => name)),
    ];
    if (dummies?.blank) values.push(dummies.blank);
    const list = html(
      "datalist",
      { id: `values-${at}` },
      ...values.map((value) => html("option", { value })),
    );
    fields.append(html("label", {}, name, input), list);
    return [at, input];
  }));

  function follow(): void {
    const row = new Map<number, number>();
    for (const [at, input] of inputs) {
      const feature = summary.features[at], value = readValue(feature, input.value);
      if (value === null) {
        return void fill(result, `${feature.name} must be ${HINTS[feature.kind]}.`);
      }
      if (input.value) row.set(at, value);
    }
    const { steps: asked, rule: id, lacks: at } = route(shape, state.opened.value, row);
    const steps = asked.map(({ question, features, yes }) => {
      const unknown = features.some((at) =>
        !summary.features[at].dummies && row.has(at) &&
        row.get(at) === summary.features[at].categories?.length
      );
      const typed = features.map((at) => inputs.get(at)!.value.trim() || "?").join(", ");
      return html(
        "li",
        {},
        `${question}? `,
        html("b", {}, yes ? "yes" : "no"),
        html("small", {}, ` (${typed}) `),
        unknown && html("span", { class: "flag" }, "Not a known value: check its spelling."),
      );
    });
    if (id === undefined) {
      const { name, hasGaps, closed } = summary.features[at!];
      return void fill(
        result,
        html("ol", {}, ...steps),
        row.has(at!)
          ? `This row gets no rule: ${name} ${
            closed
              ? "has none of the values that it can have"
              : "is missing, which it never was before"
          }.`
          : `Next, fill in ${name}${hasGaps ? ", or type “missing”" : ""}.`,
      );
    }
    const show = () => {
      batch(() => {
        state.showAll();
        state.tab.value = "rules";
        state.selected.value = id;
      });
      element.close();
    };
    fill(
      result,
      html("ol", {}, ...steps),
      html("p", { class: "sentence", "data-found": shape.node(id) }, ...sentence(shape, id)),
      html("p", {}, `${trust(state, id)} ${scoreText(shape, id)}`),
      button({ class: "plain" }, show, `Show in the ${summary.shape}`),
    );
  }

  fields.addEventListener("input", follow);
  pasted.addEventListener("input", () => {
    try {
      const cells = parseRow(pasted.value, summary.about.columns);
      for (const [at, input] of inputs) {
        input.value = pastedValue(summary.features[at], cells);
      }
      follow();
    } catch (error) {
      fill(result, (error as Error).message);
    }
  });
  const element = dialog("Look up a row", pasted, fields, result);
  follow();
  return element;
}

/** For one-hot columns, the value that they mark. */
function pastedValue({ column, dummies, categories }: Feature, cells: Map<string, string>): string {
  const names = dummies?.columns ?? [column], lacking = names.find((name) => !cells.has(name));
  if (lacking !== undefined) throw new Error(`The pasted row has no column “${lacking}”.`);
  if (!dummies) return cells.get(column) || "missing";
  const is = (form: RegExp) => (name: string) => form.test(cells.get(name)!.trim());
  const marked = names.filter((name) => !is(/^(0(\.0*)?|false)$/i)(name));
  if (!marked.length) return dummies.blank ?? "none of them";
  const single = marked.length === 1 && is(/^(1(\.0*)?|true)$/i)(marked[0]);
  return single ? categories![names.indexOf(marked[0])] : "an unknown pattern";
}

function parseRow(text: string, columns: string[]): Map<string, string> {
  if (text.trim().startsWith("{")) {
    const spelt = (value: unknown) =>
      value === true ? "True" : value === false ? "False" : `${value ?? ""}`;
    return new Map(Object.entries(JSON.parse(text)).map(([name, value]) => [name, spelt(value)]));
  }
  const lines = ["\t", ",", ";"]
    .map((separator) => dsvFormat(separator).parseRows(text.replace(/^[\r\n]+|[\r\n]+$/g, "")))
    .reduce((best, lines) => lines[0]?.length > best[0]?.length ? lines : best);
  const [names, cells = []] = lines.length > 1 ? lines : [columns, lines[0]];
  if (cells.length !== names.length) {
    throw new Error(
      `That is ${count(cells.length, "value")} for ${count(names.length, "column")}. ` +
        "Paste the header line above the row.",
    );
  }
  return new Map(names.map((name, at) => [name.trim(), cells[at]]));
}
