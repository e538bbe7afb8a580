// What the workbench is busy with, and what went wrong.
import { button, fill, html, set } from "../dom.ts";
import { Problem, type Progress } from "./server.ts";

type Line = "table" | "fit";

export class Status {
  readonly #message = html("p", { class: "message", role: "alert" });
  readonly #lines = html("div", { class: "busy" });
  readonly #running = new Map<Line, AbortController>();
  readonly elements = [this.#lines, this.#message];

  constructor(readonly onProblem: (problem: Problem) => void) {}

  say(text: string): void {
    fill(this.#message, text);
  }

  /** Runs a step that the user asked for, and shows any failure of it. */
  attempt(step: () => Promise<unknown>): void {
    this.say("");
    step().catch((error) => this.report(error));
  }

  report(error: Error): void {
    if (error.name === "AbortError") return;
    this.say(error.message);
    if (error instanceof Problem) this.onProblem(error);
  }

  /** Shows the progress of some work, which ends any earlier work on its line. */
  async while<T>(
    line: Line,
    work: (progress: Progress, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const controller = new AbortController(), { signal } = controller;
    this.cancel(line);
    this.#running.set(line, controller);
    const stage = html("span"), bar = html("progress", { "aria-label": "Progress" });
    const cancel = button({ class: "plain" }, () => controller.abort(), "Cancel");
    const element = this.#lines.appendChild(html("div", { class: "working" }, bar, stage, cancel));
    const progress: Progress = (name, done = 0, total = 0) => {
      fill(stage, `${name}…`);
      set(bar, { value: total ? done / total : null });
    };
    const aborted = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason))
    );
    try {
      return await Promise.race([work(progress, signal), aborted]);
    } finally {
      element.remove();
    }
  }

  cancel(line: Line): void {
    this.#running.get(line)?.abort();
  }
}
