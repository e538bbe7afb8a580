// The offline page: its summary is in the file, and what the reader did is in the tab's history.
import { effect } from "@preact/signals-core";
import { settled } from "../dom.ts";
import { restore, snapshot, undoSteps } from "../model/snapshot.ts";
import { View } from "../view.ts";

const data = document.getElementById("data")!.textContent;
const view = new View(document.getElementById("glasstree")!);
const summary = JSON.parse(data);
if (typeof summary.nodes === "string") {
  const bytes = Uint8Array.from(atob(summary.nodes), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  summary.nodes = await new Response(text).json();
}
const state = view.show(summary);
view.followPrinting();

// A notebook's frame has no history of its own.
if (self === top) {
  // The file may have been written again since, with other rules.
  const page = `${state.summary.about.fingerprint} ${data.length} ${state.summary.opened}`;
  if (history.state?.page === page) {
    restore(state, new URLSearchParams(history.state.view), history.state.undo);
  }
  const keep = () =>
    history.replaceState({ page, view: snapshot(state), undo: undoSteps(state) }, "");
  const remember = settled(keep);
  effect(() => remember(snapshot(state)));
  addEventListener("beforeunload", keep);
}
