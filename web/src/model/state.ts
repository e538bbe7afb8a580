import { batch, computed, signal } from "@preact/signals-core";
import type { Findings, Summary } from "../summary.ts";
import { makeCut } from "./cut.ts";
import { Lists } from "./lists.ts";
import { searching } from "./search.ts";
import type { Shape } from "./shape.ts";
import { Tree } from "./tree.ts";

export type Tab = "rules" | "blind" | "errors" | "features" | "groups" | "changes";
export type Reading = "ranges" | "conditions" | "sentences" | "tree";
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
  /** Until the reader chooses, the board shows whichever fits. */
  readonly reading = signal<Reading | null>(null);
  readonly shownReading = signal<Reading>("ranges");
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
    const found = searching(shape, rules, this.search.value, (id) => this.verdict(id));
    return rules.filter((id) => this.#passes(id) && found(id))
      .sort((a, b) => rank(a) - rank(b) || shape.rows[b] - shape.rows[a]);
  });

  constructor(readonly summary: Summary, readonly live: boolean) {
    this.level.value = summary.level;
    this.findings.value = summary.findings;
    this.shape = summary.shape === "list" ? new Lists(summary) : new Tree(summary);
    this.opened.value = new Set(summary.opened);
  }

  /** What readers call a rule: its place in the cut, from 1. It is 0 for any other node. */
  number(id: number): number {
    return this.cut.value.numbers.get(id) ?? 0;
  }

  /** `amend` joins this change to the last one. Gives whether anything changed. */
  open(opened: ReadonlySet<number>, amend = false): boolean {
    const now = this.opened.value;
    if (opened.size === now.size && [...opened].every((id) => now.has(id))) return false;
    batch(() => {
      if (!amend) this.history.value = [...this.history.value.slice(-199), now];
      this.opened.value = opened;
      const { selected, hoveredNode, cut } = this;
      if (!cut.value.rules.includes(selected.value!)) selected.value = null;
      if (!cut.value.nodes.includes(hoveredNode.value!)) hoveredNode.value = null;
    });
    return true;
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
    const label = this.onlyClass.value, feature = this.onlyFeature.value;
    return (label === null || this.shape.nodes[id].says === label) &&
      (feature === null || this.shape.conditions(id).has(feature));
  }
}
