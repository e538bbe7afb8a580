// One cell in its feature's terms, as Python would read it.
import type { Feature, Layout, Mark, Spelling } from "../summary.ts";
import type { Cell } from "./line.ts";
import { booleans, dates, durations, numbers } from "./spellings.ts";

export const HINTS: Record<Feature["kind"], string> = {
  number: "a number such as 1234.5",
  boolean: "true or false",
  date: "a date such as 2024-12-31, with no time zone",
  utc_date: "a time such as 2024-12-31 09:30 UTC",
  duration: "a duration such as 3 days 12:00:00",
  category: "text",
};
const NO_PATTERN = "an unknown pattern";

export class Reader {
  readonly #spellings: Map<string, Spelling>;

  constructor(readonly layout: Layout) {
    this.#spellings = new Map(layout.spellings);
  }

  /** All that it could mean: numbers, with NaN for a gap, or codes. None if it is of no such kind. */
  values(feature: Feature, cell: Cell): number[] {
    const spelling = this.#spellings.get(feature.column), { categories, special } = feature;
    if (categories) return [...new Set(this.#codes(feature, cell, spelling))];
    const named = special?.find(({ name }) => name === cell.text?.trim());
    return named ? [named.value] : [...new Set(this.#quantities(feature.kind, cell, spelling))];
  }

  /** A feature's cell in a pasted row. For one-hot columns, the value that they mark. */
  cell({ column, dummies, categories }: Feature, cells: Map<string, Cell>): Cell {
    if (!dummies) return cells.get(column)!;
    const flags = dummies.columns.map((name) => `${booleans(cells.get(name)!.text?.trim() ?? "")}`);
    const marked = flags.filter((flag) => flag !== "0");
    const level = marked.length
      ? `${marked}` === "1" && categories![flags.indexOf("1")]
      : dummies.blank;
    return { text: level || NO_PATTERN, from: "text" };
  }

  #isGapWord(text: string): boolean {
    return !text || this.layout.gapWords.includes(text.toLowerCase());
  }

  #quantities(kind: Feature["kind"], { text, from }: Cell, spelling?: Spelling): number[] {
    const bare = (/[０-９]/.test(text ?? "") ? text!.normalize("NFKC") : text ?? "").trim();
    if (this.#isGapWord(bare) || spelling?.gaps.includes(bare)) return [NaN];
    if (kind === "boolean") return booleans(bare);
    if (kind === "duration") return durations(bare);
    if (kind !== "number") return dates(bare, kind === "utc_date", spelling);

    const read = (...marks: Mark[]) =>
      numbers(bare, marks, spelling ? spelling.sign : "", this.layout);
    const own = spelling?.decimal;
    if (from === "number" || (from === "file" && own)) return read(from === "file" ? own! : ".");
    // A point is taken as the rules show it, unless the file had it between thousands.
    const plain = own !== "," && (!bare.includes(",") || (own === "." && from === "keys"));
    return plain && read(".").length ? read(".") : read(".", ",");
  }

  #codes(feature: Feature, cell: Cell, spelling?: Spelling): number[] {
    const { categories: known = [], names = [], coded, dummies } = feature, { text, from } = cell;
    const other = known.length, gap = other + 1, bare = text?.trim() ?? "";
    if (text === null) return [gap];
    // No table holds the reader's names for its values, so they count only if typed.
    if (from === "keys" && names.includes(bare)) return [names.indexOf(bare)];
    if (coded) {
      const values = known.map((each) => coded === "number" ? +each : booleans(each)[0]);
      return this.#quantities(coded, cell, spelling).map((value) =>
        Number.isNaN(value) ? gap : values.includes(value) ? values.indexOf(value) : other
      );
    }
    const trims = from === "keys" || (spelling && !spelling.padded);
    const value = trims && !known.includes(text) ? bare : text, code = known.indexOf(value);
    if (dummies) return [code >= 0 ? code : bare === dummies.blank ? other : gap];
    if (!value && from !== "text") return code < 0 || spelling ? [gap] : [code, gap];
    if (spelling?.gaps.includes(bare)) return [gap];
    if (code >= 0) return [code];
    if (from === "text" || (spelling && from !== "keys")) return [other];
    // Nothing tells how this text would have been read into the table.
    const alike = known.flatMap((each, at) => this.#isAlike(each.trim(), bare) ? [at] : []);
    return [other, ...alike, ...this.#isGapWord(bare) ? [gap] : []];
  }

  #isAlike(a: string, b: string): boolean {
    const meanings = (text: string) =>
      `${
        [...numbers(text, ["."], "", this.layout), ...dates(text, false), ...booleans(text)].slice(
          0,
          1,
        )
      }`;
    return a === b || (meanings(b) !== "" && meanings(a) === meanings(b));
  }
}

/** A value in plain words, to show how its cell was read. */
export function valueText({ kind, categories, names }: Feature, value: number): string {
  if (categories) {
    return (names ?? categories)[value] ?? (value > categories.length ? "missing" : "(other)");
  }
  if (Number.isNaN(value)) return "missing";
  if (kind === "boolean") return `${value === 1}`;
  if (kind === "number" || kind === "duration") return `${value}`;
  const time = new Date(value / 1000).toISOString().replace("T", " ").replace(
    /( 00:00)?(:00)?\.000Z|Z/,
    "",
  );
  return kind === "utc_date" ? `${time} UTC` : time;
}
