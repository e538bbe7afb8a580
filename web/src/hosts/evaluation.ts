// The offline page of an evaluation: its summary is in the file.
import { fill, html } from "../dom.ts";
import { count } from "../format.ts";
import { facts, masthead } from "../panels/masthead.ts";
import { evaluation } from "../review/evaluation.ts";
import type { Evaluation } from "../summary.ts";
import { mounted } from "../root.ts";

const result: Evaluation = JSON.parse(document.getElementById("data")!.textContent);
const { model, data, now, rows, version } = result.about;
const root = mounted(document.getElementById("glasstree")!);
const about = {
  "Rules for": data ? `${model}, on ${data}` : model,
  Now: `${now}, on ${count(rows, "row")}`,
};
fill(
  root,
  masthead(root, null, facts(about)),
  html(
    "main",
    {},
    html("div", { class: "answers-tab evaluation", tabindex: 0 }, ...evaluation(result)),
  ),
  html("footer", {}, html("div", { class: "remarks" }, `Made by glasstree ${version}.`)),
);
