// The choice of a file to download. Choosing does nothing until the button is pressed.
import { dialog, fill, html } from "../dom.ts";
import type { State } from "../model/state.ts";
import { options } from "./controls.ts";
import { call } from "./server.ts";

const KINDS = {
  html: ["Page", "this view, to read offline"],
  json: ["Saved file", "for glasstree to open again"],
  csv: ["Rule table", "for a spreadsheet"],
  md: ["Markdown", "for a report"],
  pdf: ["PDF", "a figure"],
  png: ["PNG", "a figure"],
  svg: ["SVG", "a figure"],
  py: ["Python", "the rules as a function"],
  sql: ["SQL", "the rules as an expression"],
};

export function downloadDialog(state: State, id: string, dialects: string[]): HTMLDialogElement {
  const radios = Object.entries(KINDS).map(([value, [name, use]], at) =>
    html(
      "label",
      { class: "tick-box" },
      html("input", {
        type: "radio",
        name: "kind",
        value,
        checked: at ? null : "",
        autofocus: at ? null : "",
      }),
      html("b", {}, name),
      use,
    )
  );
  const dialect = html(
    "select",
    { "aria-label": "Database", required: "", disabled: "" },
    ...options([["", "for which database?"], ...dialects.map((name) => [name])]),
  );
  const save = html("button", { class: "primary" }, "Save");
  const message = html("p", { class: "message", role: "alert" });
  const form = html("form", { class: "downloads" }, ...radios, dialect, save, message);
  const kind = () => `${new FormData(form).get("kind")}`;
  form.addEventListener("change", () => dialect.disabled = kind() !== "sql");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save.disabled = true;
    download(state, id, kind(), dialect.value)
      .then(() => element.close(), (error) => fill(message, error.message))
      .finally(() => save.disabled = false);
  });
  const element = dialog("Download the rules on screen", form);
  return element;
}

async function download(state: State, id: string, kind: string, dialect: string): Promise<void> {
  const { opened, level, summary } = state;
  const shown = { opened: [...opened.value], level: level.value, dialect };
  const href = URL.createObjectURL(
    await (await call(`results/${id}/download/${kind}`, shown)).blob(),
  );
  html("a", {
    href,
    download: `${
      summary.about.data!.replace(/\.\w+(?=$| · )/, "").replace(" · ", "-")
    }-rules.${kind}`,
  })
    .click();
  URL.revokeObjectURL(href);
}
