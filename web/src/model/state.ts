import { batch, computed, signal } from "@preact/signals-core";
import type { Findings, Summary } from "../summary.ts";
import { makeCut } from "./cut.ts";
import { Lists } from "./lists.ts";
import type { Shape } from "./shape.ts";
import { Tree } from "./tree.ts";

export type Tab = "rules" | "blind" | "errors" | "features" | "groups" | "changes";
export type Reading = "ranges" | "sentences" | "tree";
export type Order = "tree" | "rows" | "fidelity" | "weakest" | "score";

/** Everything that the reader can change. Panels read these signals and never each other. */
export class State {
  readonly shape: Shape;
  readonly opened = signal<ReadonlySet<number>>(new Set());
  readonly history = signal<ReadonlySet<number>[]>([]);
  readonly cut = computed(() => makeCut(this.shape, this.opened.value));

  readonly level = signal(0);
  readonly findings = signal<Findings | null>(null);
  readonly findingsAreCurrent = computed(() =>
    `${this.findings.value?.rules}` === `${this.cut.value.rules}`
  );

  readonly printing = signal(false);
  readonly tab = signal<Tab>("rules");
  readonly reading = signal<Reading>("ranges");
  readonly order = signal<Order>("tree");
  readonly onlyClass = signal<number | null>(null);
  readonly onlyFeature = signal<number | null>(null);
  readonly search = signal("");

  /** Which breakdown is shown, which of its outcomes, and any group chosen for the gap. */
  readonly breakdown = signal({ at: 0, outcome: 0, group: null as number | null });

  readonly hoveredNode = signal<number | null>(null);
  readonly hoveredFeature = signal<number | null>(null);
  readonly selected = signal<number | null>(null);

  /** Whether the rules are filtered or sorted, so that the tree cannot run beside them. */
  readonly rearranged = computed(() =>
    !this.printing.value && (this.order.value !== "tree" || this.onlyClass.value !== null ||
      this.onlyFeature.value !== null || this.search.value.trim() !== "")
  );

  /** The rules that the table lists, in its order. */
  readonly listed = computed(() => {
    const { rules } = this.cut.value;
    if (!this.rearranged.value) return rules;
    const { shape } = this;
    const rank = {
      tree: (id: number) => id,
      rows: (id: number) => -shape.rows[id],
      fidelity: (id: number) => shape.tested(id) ? -shape.fidelity(id) : 2,
      score: (id: number) => -parseFloat(shape.nodes[id].score?.texts[0] ?? "-Infinity"),
      weakest: (id: number) => shape.tested(id) ? shape.fidelity(id) : 2,
    }[this.order.value];
    return rules.filter((id) => this.#passes(id))
      .sort((a, b) => rank(a) - rank(b) || shape.rows[b] - shape.rows[a]);
  });

  constructor(readonly summary: Summary, readonly live: boolean) {
    this.level.value = summary.level;
    this.findings.value = summary.findings;
    this.shape = summary.shape === "list" ? new Lists(summary) : new Tree(summary);
    // A list's rules share few columns, so they read best as sentences.
    if (this.shape.ordered) this.reading.value = "sentences";
    this.opened.value = new Set(summary.opened);
  }

  /** `amend` joins this change to the last one, so that one undo takes back a whole drag. */
  open(opened: ReadonlySet<number>, amend = false): void {
    batch(() => {
      if (!amend) this.history.value = [...this.history.value.slice(-199), this.opened.value];
      this.opened.value = opened;
      for (const marked of [this.selected, this.hoveredNode]) {
        if (marked.value !== null && !this.cut.value.nodes.includes(marked.value)) {
          marked.value = null;
        }
      }
    });
  }

  toggle(id: number): void {
    if (!this.shape.nodes[id].split) return this.select(id);
    const opened = new Set(this.opened.value);
    if (!opened.delete(id)) opened.add(id);
    this.open(opened);
  }

  verdict(id: number): "reliable" | "weak" | "uncertain" {
    if (this.shape.isLone(id) && this.summary.loneRuleIsWeak) return "weak";
    const [low, high] = this.shape.nodes[id].interval ?? [0, 1];
    return low >= this.level.value ? "reliable" : high < this.level.value ? "weak" : "uncertain";
  }

  select(id: number): void {
    this.selected.value = this.selected.value === id ? null : id;
  }

  undo(): void {
    const last = this.history.value.at(-1);
    if (!last) return;
    this.history.value = this.history.value.slice(0, -1);
    this.open(last, true);
  }

  showAll(): void {
    batch(() => {
      this.order.value = "tree";
      this.onlyClass.value = this.onlyFeature.value = null;
      this.search.value = "";
    });
  }

  #passes(id: number): boolean {
    const conditions = this.shape.conditions(id);
    const label = this.onlyClass.value, feature = this.onlyFeature.value;
    if (label !== null && this.shape.nodes[id].says !== label) return false;
    if (feature !== null && !conditions.has(feature)) return false;
    const clauses = [...conditions.values()].flatMap(({ clause, spoken }) => [clause, spoken]);
    const text = [this.shape.answer(id), this.verdict(id), ...clauses].join(" ").toLowerCase();
    return this.search.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }
}
