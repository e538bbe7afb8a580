// The selected rule in full, and the record of the run.
import { effect } from "@preact/signals-core";
import { button, fill, html, set } from "../dom.ts";
import { count } from "../format.ts";
import { scoreText, sentence, trust } from "../marks.ts";
import type { State } from "../model/state.ts";

export function footer(state: State): HTMLElement {
  const { summary: { about }, shape } = state;
  const chosen = html("div", { class: "chosen", role: "status" });
  effect(() => {
    const id = state.selected.value;
    if (id === null) return void fill(chosen);
    fill(
      chosen,
      html("p", { class: "sentence" }, ...sentence(shape, id)),
      html(
        "p",
        {},
        `No. ${state.number(id)} (node ${shape.node(id)} in code) · ${
          count(shape.rows[id], "row")
        }. ${trust(state, id)} ${scoreText(shape, id)}`,
      ),
      button({ class: "plain" }, () => state.selected.value = null, "Close"),
    );
  });
  const settings = Object.entries(about.settings)
    .map(([name, value]) => `${name}=${value ?? "none"}`).join(", ");
  const record = html(
    "details",
    { class: "record" },
    html("summary", {}, "About this run"),
    `Made by glasstree ${about.version} from the table with fingerprint ${about.fingerprint}. ` +
      `Settings: ${settings}. ${about.unseenGaps}`,
  );
  // The first remark is in sight, and the rest one click away.
  const [first, ...rest] = about.remarks,
    shown = html("summary", {}, first, rest.length > 0 && html("b", {}, ` ${rest.length} more`));
  const remarks = rest.length
    ? html("details", {}, shown, rest.join(" "))
    : html("span", {}, first);
  effect(() => void set(remarks, { open: state.printing.value ? "" : null }));
  effect(() => void (record.open = state.printing.value));
  return html(
    "footer",
    {},
    chosen,
    html("div", { class: "remarks" }, remarks, record),
  );
}
