// What Python hands the view: see src/glasstree/export/summary/.

export interface Summary {
  about: About;
  layout: Layout;
  /** Every column of the table. Each was shuffled in `shuffledRows` rows, which may be none. */
  columns: Column[];
  shuffledRows: number;
  findings: Findings | null;
  changes: Changes | null;
  breakdowns: Breakdown[];
  /** The fidelity that a rule must surely reach to be called reliable. */
  level: number;
  /** Whether scored rows were held out. If not, they are the fitted rows and have no interval. */
  heldout: boolean;
  /** If so, shares go by weight. If not, every weight below is a number of rows. */
  weighted: boolean;
  sampling: Sampling | null;
  baseline: { answer: string; fidelity: number };
  /** If the model gave a score or a probability. */
  score: Score | null;
  /** If the rules imitate that score. All rows then have one class, which has no name. */
  imitation: Imitation | null;
  shape: "tree" | "list";
  /** The class that matters, and how each of the lists catches it. */
  focus: { label: number; curve: Catch[] } | null;
  loneRuleIsWeak: boolean;
  classes: { name: string; color: string; rows: number; scored: number; tested: number }[];
  /** Only those that some rule tests. */
  features: Feature[];
  /** A tree's in preorder, so a node's upper child is the next. Or the root, and each list's. */
  nodes: RuleNode[];
  /** The best cut of each size. */
  curve: { rules: number[]; agreeing: number[] };
  opened: number[];
}

/** Null is n/a. */
export interface Figure {
  share: number | null;
  interval: [number, number] | null;
}

export interface Catch {
  precision: Figure;
  recall: Figure;
}

export interface Score {
  name: string;
  /** The ends of the stretch that scores are placed on, and the colours along it. */
  endLabels: [string, string];
  ramp: string[];
}

/** See src/glasstree/rules/moments.py. */
export interface Imitation {
  tolerance: string;
  constant: boolean;
  /** A shuffle counts if it moves the score by more than this. */
  leastMove: string;
  /** The errors of the scored rows' mean. */
  spread: number[];
  /** The R² of the best cut of each size. */
  curve: number[];
}

/** What the interval of any cut needs: see src/glasstree/rules/interval.py. */
export interface Sampling {
  tested: number[];
  pairs: number;
  likeness: number;
  caution: number;
}

export interface About {
  model: string;
  data: string | null;
  fingerprint: string;
  settings: Record<string, string | number | boolean | null>;
  version: string;
  warnings: string[];
  remarks: string[];
  unseenGaps: string;
}

/** How the table's rows are written: see src/glasstree/table/layout.py. */
export interface Layout {
  orders: string[][];
  separator: string;
  spellings: [column: string, Spelling][];
  gapWords: string[];
  currency: string;
  /** The pattern of a number with each decimal mark. */
  numbers: Record<Mark, string>;
}

export type Mark = "." | ",";

export interface Spelling {
  gaps: string[];
  decimal: Mark | null;
  sign: string | null;
  day_first: boolean | null;
  first_year: number | null;
  padded: boolean;
}

export interface Column {
  name: string;
  feature?: number;
  changed?: number;
  standInAbove?: number;
  /** How far shuffling moves a score on average. */
  moved?: number;
  movedText?: string;
  /** Whether it all but gives the answers by itself. */
  decides?: boolean;
}

export interface Findings {
  /** The cut that the blind spots belong to. */
  rules: number[];
  blindSpots: Segment[];
  modelErrors: Segment[] | null;
  /** How many more of those would give away true labels. */
  withheld: number;
  /** Whether the model's errors are those of a probability, whose `rate` is the observed one. */
  probability: boolean;
  /** What each search could have overlooked. */
  missable: { blind_spots?: string; model_errors?: string };
}

export interface Changes {
  name: string;
  rows: number;
  /** The ways in which the two models disagree. */
  kinds: { name: string; rows: number; share: number }[];
  /** Null if they are not known. Together they hold the share `placed` of the changes. */
  segments: Segment[] | null;
  placed?: number;
  missable?: string;
  /** For two scores. Each rule has the mean difference, and its 10th and 90th percentile. */
  differences?: { headline: string; rules: { rule: string; rows: number; texts: string[] }[] };
}

/** See src/glasstree/rules/groups.py. */
export interface Breakdown {
  name: string;
  groups: { name: string; place: number; rows: number; scored: number; independent: number }[];
  /** One for each class whose rate can be shown, or one without a name for a score. */
  outcomes: Outcome[];
  /** The decimals that a part of a score's gap is worth. */
  digits: number;
  proxyText: string;
  proxies: { column: string; strength: number; group: number; changed: number | null }[];
}

/** A figure is its value and any interval, in words. It is empty if it is n/a. */
export interface Outcome {
  name: string | null;
  flipped: boolean;
  headline: string;
  direct: string;
  isDirect: boolean;
  /** The highest group and the lowest. */
  extremes: [number, number];
  /** Of the figures from the true labels. */
  titles: string[];
  groups: {
    rate: string[];
    places: number[];
    ratio: string[];
    ifAll: string | null;
    truth: string[][];
  }[];
}

/** Rules on new rows. A pair has the earlier figure, and then the new one. */
export interface Evaluation {
  about: { model: string; data: string | null; now: string; rows: number; version: string };
  verdict: string;
  limit: string;
  reasons: string[];
  figures: string[];
  classes: {
    name: string;
    rows: number;
    shifted: boolean;
    share: (number | null)[];
    fidelity: (number | null)[];
  }[];
  columns: { name: string; detail: string; inRules: boolean }[];
  columnsCompared: number;
  segments: Segment[];
  missable: string;
  ruleTitles: string[];
  rules: {
    number: number;
    rule: string;
    says: string;
    rows: number;
    figures: string[][];
    changed: boolean[];
  }[];
  notices: string[];
}

export interface Segment {
  description: string;
  /** For pandas' `query`, unless it would name values that are withheld. */
  filter: string | null;
  elsewhere: number | null;
  rows: number;
  scored: number;
  rate: number;
  interval: [number, number] | null;
  share: number;
  modelSays: string;
  insteadOf: string;
  curedAt: number | null;
  /** For a score's errors: the residual that counts as one, and the mean residual. */
  beyond?: string | null;
  residual?: string;
}

export interface Split {
  feature: number;
  question: string;
  right: number;
  gain: number;
  /** The question without the feature's name, and how many categories it lists. */
  asks: string;
  values: number;
  /** The values that go left. */
  takes: Taken;
}

/** A number's range, in which null is no bound, and special values; or a category's codes. */
export interface Values {
  range?: [number | null, number | null];
  special?: number[];
  /** "Other" follows the named. */
  codes?: Runs;
}

export interface Taken extends Values {
  gaps: boolean;
}

export interface Feature {
  /** What readers call it, and what the table does. */
  name: string;
  column: string;
  kind: "number" | "boolean" | "date" | "utc_date" | "duration" | "category";
  hasGaps: boolean;
  /** A histogram, or the rows of each named category and then of "other". */
  bars: number[];
  ends?: [number, number];
  endLabels?: [string, string];
  categories?: string[];
  /** What readers call those, if it is something else. */
  names?: string[];
  /** What those are, unless they are text. */
  coded?: "number" | "boolean";
  /** Whether no rule takes any other value. */
  closed?: boolean;
  special?: { value: number; name: string; rows: number }[];
  /** Its one-hot columns, and the name for having none of them, if rows can. */
  dummies?: { columns: string[]; blank: string | null };
}

export interface RuleNode {
  says: number;
  mix: [label: number, weight: number][];
  scored: number;
  /** The scored weight that agrees, and then what else an interval needs of it. */
  hits: number[];
  /** Only with weights: the rows, and the weight of the scored ones. */
  rows?: number;
  tested?: number;
  interval?: [number, number];
  /** All that the path asks of the feature that the parent splits on. */
  condition?: Condition;
  split?: Split;
  /** Only for a rule of a list. */
  asks?: Asked[];
  /** The model's own, unless there are no true labels or too few to show. */
  accuracy?: number;
  /** The model's mean, 10th and 90th percentile: in words, and as places from 0 to 1. */
  score?: { texts: string[]; places: (number | null)[] };
  /** From the true labels. Only an imitated score has a mean residual and a mean error. */
  observed?: { text: string; place?: number; residual?: string; error?: string };
  /** Only for an imitated score: the node's value, its colour, and what R² needs of it. */
  value?: string;
  color?: string;
  errors?: number[];
  /** For each group that has rows here. */
  groups?: [place: number, weight: number, total: number, tested: number, hits: number][];
  /** The places along the curve at which this node is open. */
  flips?: Runs;
}

export interface Condition extends Values {
  clause: string;
  spoken: string;
  cell: string;
}

export interface Asked extends Condition {
  feature: number;
  gain: number;
  gaps: boolean;
}

/** A set of whole numbers as start, stop, start, stop, ... */
export type Runs = number[];

export function inRuns(runs: Runs, value: number): boolean {
  return runs.findLastIndex((end) => end <= value) % 2 === 0;
}
