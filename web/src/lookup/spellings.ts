// Text as numbers and times: each function gives every value that it could stand for.
// The twin of src/glasstree/table/files/spellings.py, and tested against it.
import type { Layout, Mark, Spelling } from "../summary.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const MONTH = `(?<month>${MONTHS.join("|")})[a-z]*`, YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const ZONE = String.raw`(?<zone>Z|UTC|(?<ahead>[+-]\d\d)(:?(?<part>\d\d))?)`;
const TIME = String.raw`([T ,]+(?<hour>\d\d?):(?<minute>\d\d)` +
  String.raw`(:(?<second>\d\d)(\.(?<fraction>\d+))?)?( ?(?<half>[AaPp])[Mm])?( ?${ZONE})?)?`;
const DATES = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<one>\d\d?)[-/.](?<two>\d\d?)[-/.]${YEAR}`,
  String.raw`(?<day>\d\d?)[- ]${MONTH}[- ,]+${YEAR}`,
  String.raw`${MONTH} (?<day>\d\d?),? ${YEAR}`,
].map((date) => new RegExp(`^${date}${TIME}$`));
const DURATION = /^(-?\d+) days?,?(?: \+?(\d+):(\d\d):(\d\d)(?:\.(\d+))?)?$/;

/** `own` is the sign of the column's numbers in the file, if that is known. */
export function numbers(text: string, marks: Mark[], own: string | null, layout: Layout): number[] {
  const [sign] = [...`%${layout.currency}`].filter((each) => text.includes(each));
  // Without a percent sign of its own, a column may hold 50% as 50 or as 0.5.
  if (sign && (own ? sign !== own : sign === "%" && own !== null)) return [];
  return marks.filter((mark) => new RegExp(layout.numbers[mark]).test(text)).map((mark) => {
    const signed = text.replace(/[(−]/, "-");
    if (/inf/i.test(text)) return signed.startsWith("-") ? -Infinity : Infinity;
    const bare = signed.replace(new RegExp(`[^-\\deE${mark}]`, "g"), "").replace(",", ".");
    return sign === "%" ? Number(`${bare}e-2`) : roundedUp(bare);
  }).filter((value) => !Number.isNaN(value));
}

/** A whole number that no float holds counts as the next one up, as in Python. */
function roundedUp(bare: string): number {
  const nearest = Number(bare), below = /^-?\d+$/.test(bare) && BigInt(bare) > nearest;
  return below ? nearest + 0.6 * Number.EPSILON * Math.abs(nearest) : nearest;
}

/** In microseconds since 1970. A time has a zone if and only if its column is `zoned`. */
export function dates(text: string, zoned: boolean, spelling?: Spelling): number[] {
  const found = DATES.map((form) => form.exec(text)?.groups).find(Boolean);
  if (!found || zoned !== !!found.zone) return [];
  const { one, two, half, ahead = "0", part = "0", fraction } = found;
  const [hour, minute, second] = [found.hour, found.minute, found.second].map((n) => +(n ?? 0));
  const { day_first: dayFirst = null, first_year: first = null } = spelling ?? {};
  if (found.year.length === 2 && !first) return [];
  if (hour > (half ? 12 : 23) || minute > 59 || second > 59) return [];

  const year = found.year.length > 2 ? +found.year : first! + (+found.year - first! + 1e4) % 100;
  const hours = (half ? hour % 12 + 12 * +/p/i.test(half) : hour) - +ahead;
  const minutes = 60 * hours + minute - (ahead.startsWith("-") ? -part : +part);
  const orders = one
    ? (dayFirst === null ? [true, false] : [dayFirst]).map((is) => is ? [+one, +two] : [+two, +one])
    : [[+found.day, MONTHS.indexOf(found.month) + 1 || +found.month]];
  return orders.flatMap(([day, month]) => {
    const date = new Date(0), start = date.setUTCFullYear(year, month - 1, day);
    // A day that the month lacks runs on into another.
    const exists = date.getUTCMonth() === month - 1;
    return exists ? [1000 * start + microseconds(60 * minutes + second, fraction)] : [];
  });
}

export function durations(text: string): number[] {
  const [, days, hours = 0, minutes = 0, seconds = 0, fraction] = DURATION.exec(text) ?? [];
  const whole = ((24 * +days! + +hours) * 60 + +minutes) * 60 + +seconds;
  return days ? [microseconds(whole, fraction)] : [];
}

/** Rounded up, as in Python. */
function microseconds(seconds: number, fraction = ""): number {
  const rest = /[1-9]/.test(fraction.slice(6));
  return 1e6 * seconds + +fraction.slice(0, 6).padEnd(6, "0") + +rest;
}

export function booleans(text: string): number[] {
  return /^(true|1([.,]0*)?)$/i.test(text) ? [1] : /^(false|0([.,]0*)?)$/i.test(text) ? [0] : [];
}
