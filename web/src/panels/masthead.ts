// Panel A's top line: what is being explained.
import { button, html } from "../dom.ts";
import { count } from "../format.ts";
import type { State } from "../model/state.ts";
import { helpDialog } from "./help.ts";

export function masthead(state: State, root: HTMLElement): HTMLElement {
  const help = helpDialog(state);
  const switchTheme = () => {
    const dark = root.style.colorScheme
      ? root.style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = dark ? "light" : "dark";
  };
  return html(
    "header",
    { class: "masthead" },
    html("strong", { class: "brand" }, "glasstree"),
    caption(state),
    html(
      "div",
      { class: "links" },
      button({ class: "link" }, switchTheme, "Light / dark"),
      button({ class: "link" }, () => help.showModal(), "How to read this"),
    ),
    help,
  );
}

function caption({ summary: { about }, tree }: State): HTMLElement {
  const size = `${count(tree.rows[0], "row")} × ${count(about.columns, "column")}`;
  const facts = {
    Data: about.data ? `${about.data} · ${size}` : size,
    Model: about.model,
    "Max depth": `${about.settings.max_depth ?? "none"}`,
  };
  const entries = Object.entries(facts)
    .map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  return html("dl", { class: "caption" }, ...entries);
}
