// Panel C: a row for each rule and a column for each feature.
import { type Child, fill, html, keyed, set, wrappable } from "../dom.ts";
import { capitalised, count, percent, portion } from "../format.ts";
import { meter, pill, sentence, verdictText } from "../marks.ts";
import type { FeatureUse } from "../model/cut.ts";
import { Lists } from "../model/lists.ts";
import type { State } from "../model/state.ts";
import { isStandIn } from "../review/features.ts";
import type { Column } from "../summary.ts";
import type { Frame } from "./board.ts";
import {
  clausesCell,
  conditionCell,
  fidelityCell,
  recallCell,
  rowsCell,
  scoreCell,
} from "./cells.ts";
import type { Layout } from "./layout.ts";

export function table(state: State) {
  const { shape, summary } = state;
  const { score, imitation, heldout, focus } = summary;
  const titles: Child[][] = [["No."], ["Says"], ["Rows"], [
    imitation && html("small", {}, `within ±${imitation.tolerance}`),
    `${heldout ? "Held-out" : "Fitted"} ${focus ? "precision" : "fidelity"}`,
  ]];
  if (focus) titles.push(["Recall"]);
  if (!score && shape.nodes[0].observed) titles.push(["Observed rate"]);
  if (score) {
    const observed = shape.nodes[0].observed && html("small", { class: "observed" }, "observed");
    const key = html(
      "span",
      { class: "figure" },
      html("small", {}, imitation ? "middle 80%" : "mean, middle 80%"),
      observed,
    );
    titles.push([key, html("span", { class: "name", title: score.name }, capitalised(score.name))]);
  }
  const columnOf = new Map(summary.columns.map((column) => [column.feature, column]));
  const lead = html(
    "div",
    { class: "lead" },
    ...titles.map((title, at) => head({ class: at > (focus ? 4 : 3) ? "score" : null }, ...title)),
  );
  const featureHeads = html("div");
  const words = head({ class: "words" }, "Rule");
  const heads = html("div", { class: "heads", role: "row" }, lead, featureHeads, words);
  const body = html("div", { class: "body", role: "rowgroup" });
  const element = html("div", { class: "table", role: "grid", "aria-label": "Rules" }, heads, body);
  const showHeads = keyed(
    featureHeads,
    (feature) => head({ class: "column", "data-feature": feature }),
  );
  const showRules = keyed(body, (id) => rule(state, id));
  // A row's cells are drawn again only when the reading changes, and else just moved.
  const drawnAs = new WeakMap<Element, Layout["reading"]>();

  function draw({ layout, top, bottom, left, right, cursor }: Frame): HTMLElement[] {
    const { rules, tops, reading } = layout;
    const leadColumns = layout.leadWidths.map((width) => `${width}px`).join(" ");
    set(element, {
      style: `width:${layout.tableWidth}px;--lead:${leadColumns}`,
      "aria-rowcount": rules.length + 1,
    });
    const columns = new Map(
      layout.columns.map((column, at) => [column.feature, { ...column, at }]),
    );
    const placed = (cell: Element, feature: number) => {
      const { left, width, at } = columns.get(feature)!;
      return set(cell, {
        style: `left:${left}px;width:${width}px`,
        "aria-colindex": at + titles.length + 1,
      });
    };

    const inView = layout.columns.filter((at) => at.left + at.width >= left && at.left <= right);
    const shownHeads = showHeads(inView.map(({ feature }) => feature));
    for (const [feature, cell] of shownHeads) {
      const use = state.cut.peek().features.find((use) => use.feature === feature)!;
      const parts = featureHead(columnOf.get(feature)!, use);
      // Most heads read the same after one step, and text is slow to lay out again.
      const same = cell.textContent === parts.map(({ textContent }) => textContent).join("");
      if (!same) fill(cell, ...parts);
      placed(cell, feature);
    }

    const place = new Map(rules.map((id, at) => [id, at]));
    const tabStop = place.has(cursor) ? cursor : rules[0];
    const before = body.childElementCount;
    const shown = showRules(
      reading === "tree"
        ? []
        : rules.filter((id, at) => id === tabStop || (tops[at + 1] >= top && tops[at] <= bottom)),
    );
    // When a screenful appears at once, its conditions follow a frame behind the tree and figures.
    if (shown.size > before + 6) {
      body.classList.add("arriving");
      requestAnimationFrame(() => setTimeout(() => body.classList.remove("arriving"), 16));
    }
    for (const [id, row] of shown) {
      const at = place.get(id)!;
      row.style.translate = `0 ${tops[at]}px`;
      row.style.height = `${tops[at + 1] - tops[at]}px`;
      const number = row.querySelector(".number")!;
      if (number.textContent !== `${state.number(id)}`) fill(number, `${state.number(id)}`);
      set(row, { tabindex: id === tabStop ? 0 : -1, "aria-rowindex": at + 2, "data-odd": at % 2 });
      const verdict = state.verdict(id), shownVerdict = row.querySelector(".verdict")!;
      if (shownVerdict.textContent !== verdictText(state, id) && heldout) {
        fill(set(shownVerdict, { class: `verdict ${verdict}` }), verdictText(state, id));
      }
      if (drawnAs.get(row) !== reading) fill(row, row.firstChild, ...cells(state, id, reading));
      drawnAs.set(row, reading);
      for (const cell of row.querySelectorAll<HTMLElement>(".column")) {
        const feature = Number(cell.dataset.feature);
        cell.hidden = !shownHeads.has(feature);
        if (!cell.hidden) placed(cell, feature);
      }
    }
    return [...shownHeads.values(), ...shown.values()];
  }

  function cells({ summary }: State, id: number, reading: Layout["reading"]): HTMLElement[] {
    if (reading === "sentences") {
      const text = html("p", { class: "sentence" }, ...sentence(shape, id));
      return [html("div", { class: "words", role: "gridcell" }, text)];
    }
    if (!shape.isLone(id) && !shape.conditions(id).size) {
      return [html("div", { class: "rest", role: "gridcell" }, "All other rows")];
    }
    if (reading === "conditions") return [clausesCell(shape, id)];
    return [...shape.conditions(id)]
      .map(([at, condition]) => conditionCell(at, summary.features[at], condition));
  }
  return { element, draw };
}

function head(
  attributes: Record<string, string | number | null>,
  ...children: Child[]
): HTMLElement {
  return html("div", { role: "columnheader", ...attributes }, ...children);
}

function featureHead(column: Column, use: FeatureUse): HTMLElement[] {
  const { importance, presence } = use;
  return [
    html(
      "b",
      {},
      ...wrappable(column.name),
      isStandIn(column, use) && html("span", { class: "flag" }, "stand-in"),
    ),
    html("span", {}, meter(importance), `${portion(importance)} importance`),
    html("span", {}, meter(presence), `${portion(presence)} presence`),
  ];
}

function rule({ shape }: State, id: number): HTMLElement {
  const figures = `${count(shape.rows[id], "row")}, fidelity ${percent(shape.fidelity(id))}`;
  return html(
    "div",
    {
      class: "rule",
      role: "row",
      "data-testid": "rule",
      "data-node": id,
      "aria-label": `${shape.text(id)}: says ${shape.answer(id)}, ${figures}`,
      style: `--class:${shape.color(id)}`,
    },
    html(
      "div",
      { class: "lead" },
      html("div", { class: "number", role: "gridcell" }),
      html("div", { class: "says", role: "gridcell" }, pill(shape, id)),
      rowsCell(shape, id),
      fidelityCell(shape, id),
      shape.summary.focus && shape instanceof Lists && recallCell(shape, id),
      (shape.summary.score || shape.nodes[0].observed) && scoreCell(shape, id),
    ),
  );
}
