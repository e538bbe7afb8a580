// Where everything on the board goes. No drawing here.
//
// A cut of n rules has n - 1 splits and its table has n - 1 lines between rows. Each split sits on
// the line that parts its two branches, where nothing else can be, so labels never collide.
import { clamp, largest, sum, textWidth } from "../dom.ts";
import type { Reading } from "../model/state.ts";
import type { Shape } from "../model/shape.ts";
import { Tree } from "../model/tree.ts";
import type { Measures } from "./measures.ts";
import { shortTest } from "./text.ts";

export const LARGEST_RADIUS = 18;
/** Where the rows of a list run down. */
export const STREAM = { left: 56, width: 92 };
const MARGIN = 38, AFTER_LEAVES = 40, NARROWEST_TEXT = 250, STACKED_LEAD = 42, AIR = 10;
const HEADS = { ranges: 78, conditions: 44, sentences: 44, tree: 30 };
// Up to this many rules, the board is tightened until they fit the screen.
const ONE_SCREEN = 16;

/** What the reader has asked for, and the room that there is. */
export interface Wish {
  /** The cut's nodes, and its rules as they are listed. */
  nodes: number[];
  rules: number[];
  features: number[];
  /** Null leaves it to what fits. */
  reading: Reading | null;
  /** Whether the rules are sorted or filtered, so that no tree can run beside them. */
  rearranged: boolean;
  width: number;
  height: number;
}

export interface Place {
  x: number;
  y: number;
}

export interface Layout {
  reading: Reading;
  /** When "stacked", a rule's conditions stand below its figures. */
  fit: "roomy" | "tight" | "tightest" | "stacked";
  /** Whether there is room for each rule's scores, and for its count of rows. */
  scores: boolean;
  counts: boolean;
  heads: number;
  rules: number[];
  /** Where each rule's row begins, and where the last one ends. */
  tops: number[];
  height: number;
  treeWidth: number;
  leafX: number;
  /** Empty when the tree is not drawn. */
  places: Map<number, Place>;
  leadWidths: number[];
  /** The features that have a column, in order. */
  columns: { feature: number; left: number; width: number }[];
  tableWidth: number;
}

/** The tree gets up to `treeShare` of the width. With none, it is left out. */
interface Tightness {
  fit: Layout["fit"];
  treeShare: number;
}

/** Many rules scroll anyway, and are tightened only if their rows would be taller than this. */
const USUAL_ROW = 72;

const TIGHTER: Tightness[] = [
  { fit: "roomy", treeShare: 0.26 },
  { fit: "tight", treeShare: 0.22 },
  { fit: "tight", treeShare: 0.16 },
  { fit: "tightest", treeShare: 0.14 },
];

export function radius(shape: Shape, id: number): number {
  return Math.max(LARGEST_RADIUS * Math.sqrt(shape.share(id)), 3);
}

/** The first way that shows every rule whole; or else the first that needs no sideways scrolling. */
export function layOut(measures: Measures, wish: Wish): Layout {
  const preferred = measures.shape.ordered ? "sentences" : "ranges";
  const readings: Reading[] = wish.reading ? [wish.reading] : [preferred, "conditions"];
  const tried: Layout[] = [];
  for (const reading of readings) {
    for (const tightness of TIGHTER.slice(0, reading === "conditions" ? undefined : -1)) {
      const layout = laidOut(measures, wish, reading, tightness);
      tried.push(layout);
      if (layout.treeWidth + layout.tableWidth > wish.width) continue;
      const short = wish.rules.length > ONE_SCREEN
        ? reading === "ranges" || layout.height <= USUAL_ROW * wish.rules.length
        : layout.heads + layout.height <= wish.height;
      // Height that is left over gives each rule some air.
      const spare = Math.floor((wish.height - layout.heads - layout.height) / wish.rules.length);
      if (short) {
        return spare > 1
          ? laidOut(measures, wish, reading, tightness, Math.min(spare - 1, AIR))
          : layout;
      }
    }
  }
  // Where rules must scroll anyway, they keep their scores.
  const narrow = tried.filter((each) =>
    each.treeWidth + each.tableWidth <= wish.width && each.fit !== "tightest"
  );
  if (narrow.length) return narrow.reduce((a, b) => b.height < 0.9 * a.height ? b : a);
  if (readings.at(-1) === "ranges" || readings.at(-1) === "tree") {
    return tried[wish.width < 1000 ? 2 : 0];
  }
  const beside = laidOut(measures, wish, readings.at(-1)!, { fit: "tight", treeShare: 0 });
  return beside.treeWidth + beside.tableWidth <= wish.width
    ? beside
    : laidOut(measures, wish, readings.at(-1)!, { fit: "stacked", treeShare: 0 });
}

function laidOut(
  measures: Measures,
  { nodes, rules, features, rearranged, width }: Wish,
  reading: Reading,
  { fit, treeShare }: Tightness,
  air = 0,
): Layout {
  const { shape } = measures, alone = reading === "tree", treeless = rearranged || !treeShare;
  const across = shape instanceof Tree
    ? branching(shape, nodes, width, alone ? 0 : treeShare)
    : FLOWING;
  const treeWidth = treeless ? 8 : across.leafX + across.after;

  const scores = width >= 1050 && (fit === "roomy" || fit === "tight");
  const leadWidths = measures.leads(nodes.length, fit === "roomy" ? fit : "tight", scores);
  // On the narrowest screens the count of rows is left to the selected rule's line.
  const counts = fit !== "stacked" || sum(leadWidths) <= width - treeWidth;
  if (!counts) leadWidths.splice(2, 1);
  const lead = alone || fit === "stacked" ? 0 : sum(leadWidths);
  let used = lead;
  const columns = (reading === "ranges" ? features : []).map((feature) => {
    const own = measures.columns(rules).get(feature) ?? measures.head(feature);
    return { feature, left: (used += own) - own, width: own };
  });
  const least = reading === "ranges" || alone || fit === "stacked" ? used : lead + NARROWEST_TEXT;
  const tableWidth = Math.max(least, width - treeWidth);

  // Most layouts are given up for their width alone, so heights wait until they are asked for.
  const tops = once(() => {
    const widths = new Map(columns.map(({ feature, width }) => [feature, width])), tops = [0];
    const least = fit === "roomy" && !alone ? 44 : fit === "tightest" ? 32 : 36;
    for (const id of rules) {
      const needed = alone
        ? 0
        : measures.height(id, reading, tableWidth - lead, widths, fit === "tightest");
      tops.push(
        tops.at(-1)! + air + (fit === "stacked" ? STACKED_LEAD + needed : Math.max(needed, least)),
      );
    }
    return tops;
  });
  const places = once(() => {
    // A tree's nodes take turns: a rule, a split, a rule.
    const down = (at: number) => (tops()[Math.floor(at)] + tops()[Math.ceil(at + 0.5)]) / 2;
    return new Map((treeless ? [] : nodes).map((id, at) => {
      const split = !shape.ordered && at % 2,
        y = split ? tops()[(at + 1) / 2] : down(shape.ordered ? at : at / 2);
      return [id, { x: split ? across.splitX(id) : across.leafX, y }];
    }));
  });
  return {
    reading,
    fit,
    scores,
    counts,
    heads: fit === "tightest" ? 34 : HEADS[reading],
    rules,
    get tops() {
      return tops();
    },
    get height() {
      return tops().at(-1)!;
    },
    get places() {
      return places();
    },
    treeWidth,
    leafX: across.leafX,
    leadWidths,
    columns,
    tableWidth,
  };
}

function once<T>(make: () => T): () => T {
  let made: T;
  return () => made ??= make();
}

/** Where the rules' circles stand, the room after them, and where each split does. */
interface Across {
  leafX: number;
  after: number;
  splitX(id: number): number;
}

const FLOWING: Across = {
  leafX: STREAM.left + STREAM.width + 44,
  after: LARGEST_RADIUS + 8,
  splitX: () => 0,
};

/** Without a `share` of the room, the tree stands alone, with each rule's answer after it. */
function branching(tree: Tree, nodes: number[], room: number, share: number): Across {
  const splits = nodes.filter((_, at) => at % 2), after = share ? AFTER_LEAVES : 344;
  const deepest = largest(splits.map((id) => tree.depth[id]));
  const step = clamp(room * (share / 2.5 || 0.25) / (deepest + 1), share ? 8 : 12, share ? 40 : 80);
  const splitX = (id: number) => MARGIN + step * tree.depth[id];
  const end = (width: (id: number) => number) =>
    largest(splits.map((id) => splitX(id) + radius(tree, id) + 8 + 1.04 * width(id)));
  const wanted = end((id) => textWidth(tree.nodes[id].split!.question));
  const least = end((id) => Math.max(textWidth(shortTest(tree.nodes[id].split!)), 70));
  const most = share ? room * share - after : room - after - LARGEST_RADIUS;
  const leafX = Math.max(
    Math.floor(Math.max(Math.min(wanted + 1, most), least + 1)) + LARGEST_RADIUS,
    MARGIN,
  );
  return { leafX, after, splitX };
}

/** The place of the rule whose row has this height in it. */
export function rowAt({ tops }: Layout, y: number): number {
  return clamp(tops.findLastIndex((top) => top <= y), 0, tops.length - 2);
}
