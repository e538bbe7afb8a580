// The cells that every table of segments shares.
import { type Child, html } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { meter } from "../marks.ts";
import type { Segment } from "../summary.ts";

/** Where, its rows, its rate, the rate elsewhere, and its share. `measured` names its scored rows. */
export function segmentCells(segment: Segment, measured?: string): (Child | Child[])[] {
  const { rate, filter, elsewhere, beyond } = segment;
  const spread = segment.interval ? `${interval(segment.interval)}, ` : "";
  return [
    [
      html("span", { class: "where" }, segment.description),
      filter &&
      html(
        "details",
        { class: "filter" },
        html("summary", {}, "pandas filter"),
        html("code", {}, filter),
      ),
    ],
    count(segment.rows),
    [
      html("b", {}, percent(rate)),
      measured && html("small", {}, ` ${spread}${count(segment.scored, measured)}`),
      meter(rate),
      beyond && html("small", {}, `are off by more than ${signed(beyond)}`),
    ],
    elsewhere === null ? "n/a" : [portion(elsewhere), meter(elsewhere)],
    [portion(segment.share), meter(segment.share)],
  ];
}

export function contrast(segment: Segment, other: string): Child[] {
  return [html(
    "span",
    { class: "pair" },
    "The model says ",
    html("b", {}, segment.modelSays),
    html("br"),
    `but ${other} ${segment.insteadOf}`,
    segment.residual && ` (${signed(segment.residual)})`,
  )];
}

export function signed(text: string): string {
  return Number(text) > 0 ? `+${text}` : text;
}
