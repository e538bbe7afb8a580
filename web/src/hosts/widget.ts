// The notebook widget: its cut, selection and level are shared with Python. See widget.py.
import { effect } from "@preact/signals-core";
import { html, settled } from "../dom.ts";
import type { Findings, Summary } from "../summary.ts";
import { View } from "../view.ts";

interface Shared {
  summary: Summary;
  findings: Findings | null;
  opened: number[];
  level: number;
  selected: number | null;
  /** Names the page that stands in for this widget in a saved notebook. */
  still: string;
}

interface Model {
  get<K extends keyof Shared>(name: K): Shared[K];
  set<K extends keyof Shared>(name: K, value: Shared[K]): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
}

/** Gives what to call when the widget is removed. */
function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  // The second attribute keeps JupyterLab's own shortcuts away from the view's keys.
  const host = html("div", {
    style: "height:680px;width:100%",
    "data-lm-suppress-shortcuts": true,
  });
  const hidden = `[data-glasstree="${CSS.escape(model.get("still"))}"]{display:none}`;
  const frame = html("div", { class: "glasstree-live" }, html("style", {}, hidden), host);
  el.append(frame);
  const view = new View(host, true);
  const opened = () => [...view.state!.opened.value].sort((a, b) => a - b);

  let sending = false;
  const send = settled(() => {
    const { selected: { value: id }, shape, level } = view.state!;
    sending = true;
    model.set("opened", opened());
    model.set("selected", id === null ? null : shape.node(id));
    model.set("level", level.value);
    sending = false;
    model.save_changes();
  });
  // Python changes several at once, and the model tells of each when it holds them all.
  function receive(): void {
    if (sending) return;
    const summary = model.get("summary"), isNew = summary.nodes !== view.state?.summary.nodes;
    const state = isNew
      ? view.show({ ...summary, opened: model.get("opened"), level: model.get("level") })
      : view.state!;
    state.open(new Set(model.get("opened")));
    state.level.value = model.get("level");
    state.findings.value = model.get("findings");
    state.selected.value =
      state.cut.value.rules.find((id) => state.shape.node(id) === model.get("selected")) ?? null;
    if (isNew) effect(() => send(state.opened.value, state.selected.value, state.level.value));
  }
  for (const name of ["summary", "opened", "level", "selected"]) {
    model.on(`change:${name}`, receive);
  }
  model.on("change:findings", () => view.state!.findings.value = model.get("findings"));
  receive();
  return followTheme(frame, view.root);
}

/** Notebooks name their themes in many ways, but all have light text in a dark one. */
function followTheme(frame: HTMLElement, root: HTMLElement): () => void {
  let last = "";
  const follow = () => {
    const [red, green, blue] = getComputedStyle(frame).color.match(/[\d.]+/g)?.map(Number) ?? [];
    const scheme = red + green + blue > 384 ? "dark" : "light";
    // The reader's own choice holds until the theme changes.
    if (frame.isConnected && scheme !== last) root.style.colorScheme = last = scheme;
  };
  new ResizeObserver(follow).observe(frame);
  const themes = new MutationObserver(follow);
  for (const each of [document.documentElement, document.body]) {
    themes.observe(each, { attributes: true });
  }
  return () => themes.disconnect();
}

export default { render };
