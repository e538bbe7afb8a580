// What the reader has done to the view, as the parameters of an address.
import { batch } from "@preact/signals-core";
import type { Reading, State, Tab } from "./state.ts";

function settings(state: State) {
  const { tab, reading, order, onlyClass, onlyFeature, search, selected, level } = state;
  return { tab, reading, order, onlyClass, onlyFeature, search, selected, level };
}

export function snapshot(state: State): Record<string, string> {
  const open = [...state.opened.value].map((id) => id.toString(36)).join(".");
  const chosen = Object.entries(settings(state)).filter(([, { value }]) =>
    value !== null && value !== ""
  );
  return { open, ...Object.fromEntries(chosen.map(([name, { value }]) => [name, `${value}`])) };
}

/** The earlier cuts are too long for an address, so they go in its entry in the tab's history. */
export const undoSteps = (state: State): number[][] => state.history.peek().map((cut) => [...cut]);

/** An address may have been edited, so whatever makes no sense is passed over. */
export function restore(state: State, saved: URLSearchParams, undo: number[][] = []): void {
  const { classes, features } = state.summary;
  const among = <T>(name: string, options: readonly T[]) =>
    options.find((option) => `${option}` === saved.get(name));
  batch(() => {
    const open = saved.get("open")?.split(".").map((id) => parseInt(id, 36));
    if (open) state.opened.value = new Set(open.filter((id) => state.shape.canOpen(id)));
    state.history.value = undo.map((cut) => new Set(cut));
    const { changes, breakdowns } = state.summary;
    const tabs: Tab[] = ["blind", "errors", "features"],
      readings: Reading[] = ["ranges", "conditions", "sentences"];
    if (changes) tabs.push("changes");
    if (breakdowns.length) tabs.push("groups");
    state.tab.value = among("tab", tabs) ?? "rules";
    state.reading.value =
      among("reading", state.shape.ordered ? readings : [...readings, "tree" as const]) ?? null;
    state.order.value = among("order", ["rows", "fidelity", "weakest", "score"] as const) ?? "tree";
    state.onlyClass.value = among("onlyClass", [...classes.keys()]) ?? null;
    state.onlyFeature.value = among("onlyFeature", [...features.keys()]) ?? null;
    state.selected.value = among("selected", state.cut.value.rules) ?? null;
    state.search.value = saved.get("search") ?? "";
    const level = Number(saved.get("level"));
    if (level > 0 && level <= 1) state.level.value = level;
  });
}
