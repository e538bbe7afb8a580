// The model's answers by group, the rules that carry the gap, and the columns behind it.
import { type Child, html, sum } from "../dom.ts";
import { count, interval, percent, portion } from "../format.ts";
import { meter, pill } from "../marks.ts";
import { gapParts, groupFidelity } from "../model/gap.ts";
import { wilson } from "../model/interval.ts";
import type { State } from "../model/state.ts";
import type { Breakdown, Outcome } from "../summary.ts";
import { aside, note, report, section } from "./report.ts";

const LISTED_RULES = 8, LISTED_PROXIES = 5;

export function groups(state: State): HTMLElement | null {
  const { breakdowns } = state.summary, chosen = state.breakdown.value;
  if (!breakdowns.length) return null;
  const shown = state.printing.value ? breakdowns : [breakdowns[chosen.at]];
  const { outcomes } = breakdowns[chosen.at];
  return section(
    "Groups: whom the model treats differently",
    "These are the model's own answers, on all rows. A gap may or may not be justified.",
    html(
      "div",
      { class: "choices" },
      choice("By", breakdowns.map(({ name }) => name), chosen.at, (at) => {
        state.breakdown.value = { ...chosen, at, group: null };
      }),
      choice("Rate of", outcomes.map(({ name }) => name ?? ""), chosen.outcome, (outcome) => {
        state.breakdown.value = { ...chosen, outcome, group: null };
      }),
    ),
    ...shown.flatMap((breakdown) => {
      const outcome = breakdown.outcomes[chosen.outcome] ?? breakdown.outcomes[0];
      return [
        html("p", { class: "finding" }, html("b", {}, outcome.headline)),
        ...rates(state, breakdown, outcome),
        ...causes(breakdown, outcome),
        ...gap(state, breakdown, outcome),
      ];
    }),
  );
}

function choice(label: string, names: string[], at: number, choose: (at: number) => void): Child {
  if (names.length < 2) return null;
  const options = names.map((name) => html("option", {}, name));
  const select = html("select", { id: `groups-${label.replace(" ", "-")}` }, ...options);
  select.selectedIndex = at;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return html("label", {}, label, select);
}

function figure([value, low, high]: string[]): Child[] {
  return [value ?? "n/a", low && html("br"), low && html("small", {}, `${low} to ${high}`)];
}

function stretch(kind: string, from: number, to: number): HTMLElement {
  const style = `left:${100 * Math.min(from, to)}%;width:${100 * Math.abs(to - from)}%`;
  return html("i", { class: kind, style });
}

function rates({ shape, cut, summary }: State, breakdown: Breakdown, outcome: Outcome): Child[] {
  const swapped = outcome.groups.some(({ ifAll }) => ifAll !== null);
  const rows = breakdown.groups.map((group, at) => {
    const { rate, places: [value, low = value, high = value], ratio, ifAll, truth } =
      outcome.groups[at];
    const fidelity = groupFidelity(shape, cut.value.rules, group.place);
    const known = summary.heldout && !Number.isNaN(fidelity);
    return [
      html("b", {}, group.name),
      count(group.rows),
      [
        html("b", {}, rate[0]),
        rate[1] && html("small", {}, ` ${rate[1]} to ${rate[2]}`),
        html("span", { class: "swing" }, stretch("bar", 0, value), stretch("whisker", low, high)),
      ],
      at === outcome.extremes[0] && ratio.length ? "1" : figure(ratio),
      ...swapped ? [ifAll ?? "n/a"] : [],
      ...truth.map(figure),
      [
        percent(fidelity, 1),
        known && html("br"),
        known && html("small", {}, interval(wilson(fidelity, group.independent), 1)),
      ],
    ];
  });
  const titles = [
    breakdown.name,
    "Rows",
    outcome.name === null ? `Mean ${summary.score!.name}` : `Model says ${outcome.name}`,
    "Ratio to the highest",
    ...swapped ? ["If all were in it"] : [],
    ...outcome.titles,
    "Rules' fidelity",
  ];
  const notes = [
    "Ranges are 95% intervals.",
    swapped && "“If all were in it” gives the same rows each group's value, and asks the model.",
    outcome.titles.includes("False positives") &&
    `False positives are among the rows that truly are not ${outcome.name}, and false ` +
      "negatives among those that are.",
    outcome.groups.some(({ truth }) => truth.some((each) => !each.length)) &&
    "“n/a” has no rows, or would give away the true labels of a few: by itself, or when set against the other figures. In Python, ex.by gives them all.",
  ];
  return [report(titles, rows), aside(notes.filter(Boolean).join(" "))];
}

function gap(state: State, breakdown: Breakdown, outcome: Outcome): Child[] {
  const { shape } = state, chosen = state.breakdown.value, [highest, lowest] = outcome.extremes;
  const other = state.printing.value ? lowest : chosen.group ?? lowest;
  const pair = [highest, other].map((at) => breakdown.groups[at]);
  if (highest === other) return [];
  const parts = gapParts(shape, state.cut.value.rules, outcome, pair.map(({ place }) => place));
  const whole = sum(parts.map(({ part }) => part)), isRate = outcome.name !== null;
  const step = 10 ** -breakdown.digits;
  const rounded = (value: number) =>
    (Math.round(value / step) * step).toFixed(Math.max(breakdown.digits, 0));
  const amount = (part: number) =>
    (part > 0 ? "+" : "") + (isRate ? (100 * part).toFixed(1) : rounded(part));
  const level = (rate: number) => isRate ? percent(rate) : rounded(rate);
  const listed = parts.filter(({ part }) => Math.abs(part) > 0.005 * Math.abs(whole))
    .slice(0, LISTED_RULES);
  const rest = whole - sum(listed.map(({ part }) => part));
  const ends = [0, rest, ...listed.map(({ part }) => part)];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const place = (part: number) => (part - least) / (most - least || 1);
  const swing = (part: number) => [
    html("b", {}, amount(part)),
    html("span", { class: "swing" }, stretch(part < 0 ? "against" : "", place(0), place(part))),
  ];
  const rows: (Child | Child[])[][] = listed.map(({ id, shares, rates, part }) => [
    `${state.number(id)}. ${shape.text(id)}`,
    pill(shape, id),
    ...shares.map((share, at) => [
      portion(share),
      share > 0 && html("small", {}, ` ${isRate ? "rate" : "mean"} ${level(rates[at])}`),
      meter(share),
    ]),
    swing(part),
  ]);
  if (parts.length > listed.length) {
    rows.push([count(parts.length - listed.length, "other rule"), "", "", "", swing(rest)]);
  }
  const others = breakdown.groups.map((_, at) => at).filter((at) => at !== highest);
  const within = Math.round(100 * sum(parts.map(({ within }) => within)) / whole);
  const unit = isRate ? " points" : "";
  return [
    html("h3", {}, `Which rules carry the gap between ${pair[0].name} and ${pair[1].name}`),
    html(
      "div",
      { class: "choices" },
      choice(
        "Against",
        others.map((at) => breakdown.groups[at].name),
        others.indexOf(other),
        (at) => {
          state.breakdown.value = { ...chosen, group: others[at] };
        },
      ),
    ),
    Math.abs(whole) < 1e-9 ? note("There is no gap.") : report(
      [
        "Rule",
        "Says",
        ...pair.map(({ name }) => `Share of ${name}`),
        `Part in the gap${isRate ? ", in points" : ""}`,
      ],
      rows,
    ),
    Math.abs(whole) >= 1e-9 && aside(
      `The parts add up to the gap of ${amount(whole).replace("+", "")}${unit}. Of that, ${
        100 - within
      }% comes from the groups falling in different rules, and ${within}% from answers that differ ` +
        "within a rule, which these rules do not explain.",
    ),
  ];
}

function causes({ name, groups, proxies, proxyText }: Breakdown, outcome: Outcome): Child[] {
  const asked = proxies.some(({ changed }) => changed !== null);
  return [
    html("h3", {}, `How ${name} reaches the model`),
    html("p", { class: outcome.isDirect ? "finding flag" : "finding" }, outcome.direct),
    !proxies.length ? html("p", { class: "finding" }, proxyText) : report(
      [
        `Stands in for ${name}`,
        "Uncertainty that it removes",
        "About the group",
        ...asked ? ["Shuffling it changes the answer"] : [],
      ],
      proxies.slice(0, LISTED_PROXIES).map(({ column, strength, group, changed }) => [
        html("b", {}, column),
        [percent(strength), meter(strength)],
        groups[group].name,
        ...asked
          ? [changed === null ? "n/a" : [`${percent(changed, 1)} of rows`, meter(changed)]]
          : [],
      ]),
    ),
  ];
}
