import { effect } from "@preact/signals-core";
import { button, html, set } from "../dom.ts";
import type { State, Tab } from "../model/state.ts";

const TABS: [Tab, string][] = [
  ["rules", "Rules"],
  ["blind", "Blind spots"],
  ["errors", "Model errors"],
  ["features", "Features"],
  ["groups", "Groups"],
  ["changes", "Changes"],
];

export function tabs(state: State): HTMLElement {
  const { changes, breakdowns } = state.summary;
  const offered: { [tab in Tab]?: boolean } = { changes: !!changes, groups: breakdowns.length > 0 };
  const choices = TABS.filter(([tab]) => offered[tab] ?? true).map(
    ([tab, name]) => {
      const choice = button({}, () => state.tab.value = tab, name);
      effect(() => void set(choice, { "aria-pressed": state.tab.value === tab }));
      return choice;
    },
  );
  return html("nav", { class: "tabs", "aria-label": "Questions" }, ...choices);
}
