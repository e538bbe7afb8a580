import { effect } from "@preact/signals-core";
import { button, html, set } from "../dom.ts";
import type { State, Tab } from "../model/state.ts";

const TABS: [Tab, string][] = [
  ["rules", "Rules"],
  ["blind", "Blind spots"],
  ["errors", "Model errors"],
  ["features", "Features"],
  ["changes", "Changes"],
];

export function tabs(state: State): HTMLElement {
  const choices = TABS.filter(([tab]) => tab !== "changes" || state.summary.changes).map(
    ([tab, name]) => {
      const choice = button({}, () => state.tab.value = tab, name);
      effect(() => void set(choice, { "aria-pressed": state.tab.value === tab }));
      return choice;
    },
  );
  return html("nav", { class: "tabs", "aria-label": "Questions" }, ...choices);
}
