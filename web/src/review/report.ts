// The plain table that the answers are set in.
import { type Child, html } from "../dom.ts";

export function report(titles: string[], rows: (Child | Child[])[][]): HTMLElement {
  const line = (cells: (Child | Child[])[]) =>
    html("tr", {}, ...cells.map((cell) => html("td", {}, ...[cell].flat())));
  return html(
    "table",
    { class: "report" },
    html("thead", {}, html("tr", {}, ...titles.map((title) => html("th", {}, title)))),
    html("tbody", {}, ...rows.map(line)),
  );
}

export function section(title: string, lead: string, ...content: Child[]): HTMLElement {
  return html("section", {}, html("h2", {}, title), html("p", {}, lead), ...content);
}

export function note(text: string): HTMLElement {
  return html("p", { class: "note" }, text);
}

export function aside(text?: string): Child {
  return text && html("p", { class: "aside" }, text);
}
