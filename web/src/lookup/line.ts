// Pasted text as the cells of one row, by column. Whatever leaves a doubt is refused.
// @ts-types="@types/d3-dsv"
import { dsvFormat } from "d3-dsv";
import { count } from "../format.ts";
import type { Layout } from "../summary.ts";

/** Null is a gap. JSON has types, so a `number` has a decimal point and a `text` is no gap. */
export interface Cell {
  text: string | null;
  from: "file" | "line" | "number" | "text" | "keys";
}

const SEPARATORS = ["\t", ";", ",", "|"];
const WITH_HEADER = "Paste the header line above the row.";

/** `wanted` are the columns that it must have. */
export function readLine(pasted: string, wanted: string[], layout: Layout): Map<string, Cell> {
  const text = pasted.replace(/^\ufeff?[\r\n]*|[\r\n]+$/g, "");
  const cells = /^\s*(\[\s*)?\{\s*"[^]*[}\]]\s*$/.test(text)
    ? fromJson(text)
    : fromLines(text, wanted, layout);
  const lacking = wanted.find((name) => !cells.has(name));
  if (lacking !== undefined) throw new Error(`The pasted row has no column “${lacking}”.`);
  return cells;
}

function theOne<Row>(rows: Row[]): Row {
  if (rows.length === 1) return rows[0];
  throw new Error(
    rows.length
      ? `That is ${count(rows.length, "row")}. Paste one at a time.`
      : "That is only the header line. Paste a row below it.",
  );
}

function fromJson(text: string): Map<string, Cell> {
  // A whole number may have more digits than a float holds.
  const exact = (_: string, value: unknown, { source = "" } = {}) =>
    typeof value === "number" && /^-?\d+$/.test(source) ? BigInt(source) : value;
  let records: object[];
  try {
    records = text.split(/(?<=\})\s*\n\s*(?=\{)/).flatMap((each) => JSON.parse(each, exact));
  } catch (error) {
    throw new Error(`That is not JSON: ${(error as Error).message}`);
  }
  const cell = (value: unknown): Cell => ({
    text: value === null ? null : value === true ? "True" : value === false ? "False" : `${value}`,
    from: typeof value === "string" ? "text" : "number",
  });
  return new Map(Object.entries(theOne(records)).map(([name, value]) => [name, cell(value)]));
}

function fromLines(text: string, wanted: string[], layout: Layout): Map<string, Cell> {
  const known = new Set([...wanted, ...layout.orders.flat().filter(Boolean)]);
  const fitting = (width: number) => layout.orders.filter((order) => order.length === width);
  const ways = [layout.separator, ...SEPARATORS].filter(Boolean).map((separator) => {
    const lines = split(text, separator), top = lines[0].map((name) => name.trim());
    return { separator, lines, top, named: top.filter((name) => known.has(name)).length };
  });
  const widest = ways.reduce((best, way) => way.top.length > best.top.length ? way : best);
  const { separator, lines, top, named } =
    ways.find(({ top }) => wanted.every((name) => top.includes(name))) ??
      ways.find(({ top }) => fitting(top.length).length) ?? widest;

  // One value may happen to be a column's name.
  const hasHeader = named > 0 && (lines.length > 1 || named >= wanted.length);
  const cells = theOne(hasHeader ? lines.slice(1) : lines);
  const orders = hasHeader ? [top] : fitting(cells.length), [names] = orders;
  if (names?.length !== cells.length) {
    const expected = (names ?? layout.orders[0])?.length;
    const fault = `That is ${count(cells.length, "value")} for ${count(expected, "column")}.`;
    throw new Error(!expected ? WITH_HEADER : hasHeader ? fault : `${fault} ${WITH_HEADER}`);
  }
  if (orders.length > 1) throw new Error(`The columns could be in two orders. ${WITH_HEADER}`);
  const twice = wanted.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice !== undefined) throw new Error(`The pasted row has “${twice}” twice.`);
  const from = separator === layout.separator ? "file" : "line";
  return new Map(names.map((name, at) => [name, { text: cells[at], from }]));
}

function split(text: string, separator: string): string[][] {
  const tight = separator === " "
    ? text.replaceAll("\t", " ").replace(/("[^"\n]*")|^ +| +(?= |\r|$)/gm, "$1")
    : text;
  const lines = dsvFormat(separator).parseRows(tight)
    .filter((cells, at) => !at || cells.length > 1 || cells[0].trim());
  // The parser takes a quote after a space for part of the text.
  return lines.map((cells) => cells.map((cell) => cell.replace(/^ "(.*)" *$/, "$1")));
}
