// Panel A's top line: what is being explained.
import { button, type Child, html } from "../dom.ts";
import { count } from "../format.ts";
import type { State } from "../model/state.ts";
import { helpDialog } from "./help.ts";
import { lookupDialog } from "../lookup/dialog.ts";

export function masthead(root: HTMLElement, state: State | null, ...middle: Child[]): HTMLElement {
  const switchTheme = () => {
    const dark = root.style.colorScheme
      ? root.style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = dark ? "light" : "dark";
  };
  const opening = (make: (state: State) => HTMLDialogElement) => () =>
    root.appendChild(make(state!)).showModal();
  return html(
    "header",
    { class: "masthead" },
    html("strong", { class: "brand" }, "glasstree"),
    ...middle,
    html(
      "div",
      { class: "links" },
      state && button({ class: "link" }, opening(lookupDialog), "Look up a row"),
      state && button({ class: "link" }, opening(helpDialog), "How to read this"),
      button(
        { class: "link", "aria-label": "Light or dark", title: "Light or dark" },
        switchTheme,
        "◐",
      ),
    ),
  );
}

export function caption({ summary: { about, columns }, shape }: State): HTMLElement {
  const size = `${count(shape.rows[0], "row")} × ${count(columns.length, "column")}`;
  return facts({
    Data: about.data ? `${about.data} · ${size}` : size,
    Model: about.model,
    ...shape.ordered
      ? { "Max conditions": `${about.settings.max_conditions}` }
      : { "Max depth": `${about.settings.max_depth ?? "none"}` },
  });
}

export function facts(named: Record<string, string>): HTMLElement {
  const entries = Object.entries(named)
    .map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  return html("dl", { class: "caption" }, ...entries);
}
