// The notebook widget: its cut and selection are shared with Python. See widget.py.
import { effect } from "@preact/signals-core";
import { html, settled } from "../dom.ts";
import type { Findings, Summary } from "../summary.ts";
import { View } from "../view.ts";

interface Shared {
  summary: Summary;
  findings: Findings | null;
  opened: number[];
  selected: number | null;
}

interface Model {
  get<K extends keyof Shared>(name: K): Shared[K];
  set<K extends keyof Shared>(name: K, value: Shared[K]): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
}

function render({ model, el }: { model: Model; el: HTMLElement }): void {
  // The second attribute keeps JupyterLab's own shortcuts away from the view's keys.
  const host = html("div", {
    style: "height:680px;width:100%",
    "data-lm-suppress-shortcuts": true,
  });
  el.append(host);
  const view = new View(host, true);
  const opened = () => [...view.state!.opened.value].sort((a, b) => a - b);

  const send = settled(() => {
    model.set("opened", opened());
    const { selected: { value: id }, shape } = view.state!;
    model.set("selected", id === null ? null : shape.node(id));
    model.save_changes();
  });
  const receive = {
    opened() {
      if (`${opened()}` !== `${model.get("opened")}`) {
        view.state!.open(new Set(model.get("opened")));
      }
    },
    selected() {
      const { selected, shape, cut } = view.state!, number = model.get("selected");
      selected.value = shape.ordered && number !== null
        ? cut.value.rules[number - 1] ?? null
        : number;
    },
    findings: () => void (view.state!.findings.value = model.get("findings")),
    summary() {
      const state = view.show({ ...model.get("summary"), opened: model.get("opened") });
      receive.selected();
      receive.findings();
      effect(() => send(state.opened.value, state.selected.value));
    },
  };
  for (const [name, listener] of Object.entries(receive)) model.on(`change:${name}`, listener);
  receive.summary();
}

export default { render };
