// The one view, which every host mounts.
import { board } from "./board/board.ts";
import { fill, FONT, html } from "./dom.ts";
import { State } from "./model/state.ts";
import { footer } from "./panels/footer.ts";
import { legend } from "./panels/legend.ts";
import { masthead } from "./panels/masthead.ts";
import { bars, headline } from "./panels/overview.ts";
import { slider } from "./panels/slider.ts";
import { toolbar } from "./panels/toolbar.ts";
import type { Summary } from "./summary.ts";

/** The style sheet, put here by build.ts. */
declare const STYLES: string;

/** Draws in a shadow root, so that no style leaks in or out. */
export function mount(host: HTMLElement, summary: Summary): State {
  const state = new State(summary);
  const root = html("div", { class: "view", style: `font-family:${FONT}`, tabindex: -1 });
  fill(
    root,
    masthead(state, root),
    html(
      "main",
      {},
      html("div", { class: "overview" }, headline(state), slider(state), bars(state)),
      legend(state),
      toolbar(state),
      board(state),
    ),
    footer(state),
  );
  root.addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement) return;
    if (event.key === "Escape") state.selected.value = null;
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) state.undo();
  });
  const shadow = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  shadow.replaceChildren(html("style", {}, STYLES), root);
  return state;
}
