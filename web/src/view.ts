// The one view, which every host mounts.
import { answers } from "./review/review.ts";
import { board } from "./board/board.ts";
import { type Child, fill, html } from "./dom.ts";
import { keepFocus } from "./focus.ts";
import { State } from "./model/state.ts";
import { footer } from "./panels/footer.ts";
import { legend } from "./panels/legend.ts";
import { caption, masthead } from "./panels/masthead.ts";
import { bars, headline } from "./panels/overview.ts";
import { slider } from "./panels/slider.ts";
import { readingOrder, toolbar } from "./panels/toolbar.ts";
import { mounted } from "./root.ts";
import type { Summary } from "./summary.ts";

export class View {
  readonly root: HTMLElement;
  state: State | null = null;

  /** `controls` are a host's own, shown above the rest. A `live` host recomputes the findings. */
  constructor(host: HTMLElement, readonly live = false, readonly controls: Child = null) {
    this.root = mounted(host);
    keepFocus(this.root);
    this.root.addEventListener("keydown", (event) => {
      if (!this.state || (event.target as Element).matches("input, textarea, dialog, dialog *")) {
        return;
      }
      if (event.key === "Escape") this.state.selected.value = null;
      if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.state.undo();
    });
  }

  show(summary: Summary): State {
    const state = this.state = new State(summary, this.live);
    const overview = html(
      "div",
      { class: "overview" },
      headline(state),
      slider(state),
      bars(state),
    );
    fill(
      this.root,
      // The controls may soon say something else, so the result bears its own name.
      masthead(this.root, state, this.controls, caption(state)),
      ...summary.about.warnings.map((text) => html("p", { class: "warning", role: "note" }, text)),
      html(
        "main",
        {},
        overview,
        legend(state),
        toolbar(state),
        readingOrder(state),
        board(state),
        answers(state),
      ),
      footer(state),
    );
    return state;
  }

  /** For a host that has nothing to explain yet. */
  showEmpty(hint: string): void {
    this.state = null;
    const empty = html("main", { class: "empty-view" }, html("h1", {}, hint));
    fill(this.root, masthead(this.root, null, this.controls), empty);
  }

  /** For a host that owns its window: lay the view out for paper while it is printed. */
  followPrinting(): void {
    const printing = (on: boolean) => this.state && (this.state.printing.value = on);
    addEventListener("beforeprint", () => printing(true));
    addEventListener("afterprint", () => printing(false));
    matchMedia("print").addEventListener("change", ({ matches }) => printing(matches));
  }
}
