// The workbench: it asks the server for summaries, and keeps the choice and the view in the address.
import { effect } from "@preact/signals-core";
import { button, html, settled } from "../dom.ts";
import { restore, snapshot, undoSteps } from "../model/snapshot.ts";
import type { State } from "../model/state.ts";
import type { Findings } from "../summary.ts";
import { View } from "../view.ts";
import { downloadDialog } from "../workbench/downloads.ts";
import { choiceForm } from "../workbench/form.ts";
import { ask, type Choices, fit, type Result } from "../workbench/server.ts";
import { Status } from "../workbench/status.ts";

const CHANGED =
  "The table or the model has changed since this address was made, so these are new " +
  "rules, shown at their opening cut.";

const choices: Choices = JSON.parse(document.getElementById("data")!.textContent);
const status: Status = new Status(({ asks }) => form.point(asks));
const form = choiceForm(choices, status);
const downloads = button(
  { class: "plain", hidden: true },
  () =>
    view.root.appendChild(downloadDialog(shown!.state, shown!.id, choices.dialects)).showModal(),
  "Download…",
);
const controls = html(
  "form",
  { class: "controls" },
  ...form.fields,
  html("button", { class: "primary" }, "Explain"),
  downloads,
  ...status.elements,
  ...form.folds,
);
const view = new View(document.getElementById("glasstree")!, true, controls);

/** The choice that this tab waits for, and the result that it shows. */
let awaited: { choice: string } | null = null;
let shown: { id: string; stamp: string; choice: string; state: State } | null = null;

/** The view that an address stands for. */
interface Saved {
  view: URLSearchParams;
  undo?: number[][];
}

async function explain(choice: string, saved?: Saved): Promise<void> {
  if (choice === awaited?.choice) return;
  if (!saved && choice !== shown?.choice) {
    // Back then leads to the result on screen, with its cut.
    keepAddress();
    history[shown && !awaited ? "pushState" : "replaceState"](null, "", `#${choice}`);
  }
  const own = awaited = { choice };
  try {
    const result = await status.while("fit", (progress, signal) => {
      progress("Starting");
      return fit(choice, progress, signal);
    });
    present(result, choice, saved);
  } finally {
    if (awaited === own) {
      awaited = null;
      // A reload must not start again what was cancelled.
      shown ? keepAddress() : history.replaceState(null, "", "#");
    }
  }
}

function present({ id, stamp, summary }: Result, choice: string, saved?: Saved): void {
  const same = shown?.choice === choice && shown.stamp === stamp;
  const state = same ? shown!.state : view.show(summary);
  shown = { id, stamp, choice, state };
  if (saved?.view.get("stamp") === stamp) restore(state, saved.view, saved.undo);
  else if (saved?.view.has("stamp")) status.say(CHANGED);
  if (same) return renewFindings();

  document.title = `${summary.about.model} · ${summary.about.data} · glasstree`;
  downloads.hidden = false;
  if (!summary.focus && !summary.imitation) {
    form.offerClasses(summary.classes.map(({ name }) => name));
  }
  const remember = settled(keepAddress), renew = settled(renewFindings);
  effect(() => remember(snapshot(state)));
  effect(() => renew(state.tab.value, state.opened.value));
}

function renewFindings(): void {
  const { id, state } = shown!, opened = state.opened.value;
  if (state.tab.value !== "blind" || state.findingsAreCurrent.value) return;
  ask<Findings>(`results/${id}/findings`, { opened: [...opened] }).then(
    (findings) => opened === state.opened.value && (state.findings.value = findings),
    (error) => status.report(error),
  );
}

/** While a fit runs the address is that fit's, so that a reload carries on with it. */
function keepAddress(): void {
  if (awaited || !shown) return;
  const rest = new URLSearchParams({ stamp: shown.stamp, ...snapshot(shown.state) });
  history.replaceState(undoSteps(shown.state), "", `#${shown.choice}/${rest}`);
}

/** `draft` is what the form held, if that had not been explained yet. */
function followAddress(draft?: string): void {
  // The choice, and then the view.
  const [choice, view] = `${location.hash.slice(1)}/`.split("/").map((q) => new URLSearchParams(q));
  awaited = null;
  status.cancel("fit");
  status.attempt(async () => {
    const saved = { view, undo: history.state ?? [] };
    await form.write(choice);
    const chosen = await form.read(), steps = choice.has("table") ? [explain(chosen, saved)] : [];
    if (draft && draft !== chosen) steps.push(form.write(new URLSearchParams(draft)));
    await Promise.all(steps);
  });
}

controls.addEventListener("submit", (event) => {
  event.preventDefault();
  status.attempt(async () => explain(await form.read()));
});
addEventListener("hashchange", () => followAddress());
addEventListener("beforeunload", () => {
  keepAddress();
  sessionStorage.left = JSON.stringify({ address: location.href, draft: `${form.held()}` });
});
view.showEmpty("Choose a table and a model, then press Explain.");
view.followPrinting();
const left = JSON.parse(sessionStorage.left ?? "{}");
followAddress(left.address === location.href ? left.draft : undefined);
