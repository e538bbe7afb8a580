// Panel A in full: the choice of a table, of how to read it, of a model and of every option.
import { button, fill, html, set } from "../dom.ts";
import { type Control, control, options } from "./controls.ts";
import { ask, type Choices, Problem, type Table, type TableInfo, upload } from "./server.ts";
import type { Status } from "./status.ts";

// With columns and reading, these mean nothing for another table.
const OF_ONE_TABLE = ["focus", "miss_cost", "tolerance", "imitate"];

export function choiceForm(choices: Choices, status: Status) {
  const { main, reading, ...more } = Object.fromEntries(
    Object.entries(choices.controls).map(([title, specs]) => [title, specs.map(control)]),
  );
  const folded = Object.values(more).flat(), all = [...main, ...folded, ...reading];
  const named = Object.fromEntries(all.map((each) => [each.spec.name, each]));
  const ofColumns = all.filter(({ spec }) => spec.kind.startsWith("column"));
  const ofOneTable = [...ofColumns, ...reading, ...OF_ONE_TABLE.map((name) => named[name])];

  const table = html("select", { "aria-label": "Data" });
  const model = html("select", { "aria-label": "Model" }, ...options(choices.models));
  const file = html("input", { type: "file", accept: choices.uploadKinds.join(), hidden: true });
  const optionsFold = fold(
    "Options",
    folded,
    ...Object.entries(more).map(([title, controls]) => fieldset(title, controls)),
  );
  const readingFold = fold("Reading", reading, fieldset("How this file is read", reading));

  const tables = new Map<string, Table>(), lastChosen = new Map<string, URLSearchParams>();
  let current = "", loading: Promise<unknown> = Promise.resolve();
  /** The columns that were chosen, while the table cannot be read to offer them. */
  let waiting: URLSearchParams | null = null;

  function offer(each: Table): void {
    if (!tables.has(each.key)) table.append(...options([[each.key, each.name]]));
    tables.set(each.key, each);
  }

  function chosen(controls: Control[] = all): URLSearchParams {
    const query = new URLSearchParams({ table: current, model: model.value });
    const usual = new URLSearchParams(tables.get(current)?.reading);
    for (const { spec: { name }, get } of controls.filter(({ input }) => !input.disabled)) {
      // An empty value overrules the server's own.
      const values = get().length || !usual.has(name) ? get() : [""];
      for (const value of values) query.append(name, value);
    }
    return query;
  }

  /** Shows a table as `wanted`, and gives the wanted columns and model that are not to be had. */
  async function load(key: string, wanted: URLSearchParams, isNew = false): Promise<string[]> {
    const usual = new URLSearchParams(tables.get(key)!.reading),
      query = new URLSearchParams({ table: key });
    const valuesOf = (name: string) =>
      (wanted.has(name) ? wanted : usual).getAll(name).filter(Boolean);
    for (const { spec: { name } } of reading) valuesOf(name).forEach((v) => query.append(name, v));
    const before = chosen();
    const info = await status.while("table", (progress) => {
      progress(`Reading ${tables.get(key)!.name}`);
      return ask<TableInfo>(`table?${query}`);
    }).finally(() => table.value = current);

    if (isNew && info.target) wanted.set("target", info.target);
    // What the user has changed in the meantime stands.
    const now = chosen();
    for (const name of new Set([...before.keys(), ...now.keys()])) {
      if (`${before.getAll(name)}` !== `${now.getAll(name)}`) copy(name, now, wanted);
    }
    table.value = current = key;
    const columns = info.columns ?? [];
    for (const each of ofColumns) each.offer(columns);
    named.sheet.set([]);
    named.sheet.offer(info.sheets);
    for (const each of all) each.set(valuesOf(each.spec.name));
    const stored = options(columns.map((column) => [`column:${column}`, column]));
    fill(
      model,
      ...options(choices.models),
      html("optgroup", { label: "Predictions in a column" }, ...stored),
    );
    model.value = wanted.get("model") ?? "";
    const lostModel = model.value
      ? []
      : wanted.getAll("model").map((key) => key.replace(/^\w+:/, ""));
    if (!model.value) model.selectedIndex = 0;
    for (const { spec, element } of reading) element.hidden = !info.options.includes(spec.name);
    readingFold.toggle.hidden = !info.options.length;
    if (!info.options.length) readingFold.open(false);
    settle();
    point([]);
    waiting = info.problem ? wanted : null;
    if (info.problem) throw new Problem(info.problem.message, info.problem.asks);
    const wantedColumns = ofColumns.flatMap(({ spec }) => wanted.getAll(spec.name));
    return [...wantedColumns.filter((name) => !columns.includes(name)), ...lostModel];
  }

  /** Loads run in turn, and `read` waits for them, so a choice never mixes two tables. */
  function inTurn<T>(step: () => Promise<T>): Promise<T> {
    const done = loading.then(step);
    loading = done.catch(() => {});
    return done;
  }

  /** All that is chosen, with what the form cannot show at present. */
  function held(): URLSearchParams {
    const now = chosen();
    for (const name of waiting ? ["model", ...ofColumns.map(({ spec }) => spec.name)] : []) {
      copy(name, waiting!, now);
    }
    return now;
  }

  async function switchTo(key: string): Promise<void> {
    if (current) lastChosen.set(current, held());
    const kept = chosen(all.filter((each) => !ofOneTable.includes(each)));
    named.focus.offer([]);
    await load(key, lastChosen.get(key) ?? kept, !lastChosen.has(key));
  }

  /** Only the controls that go with the others are enabled. */
  function settle(): void {
    const [shape, focus, imitate] = ["shape", "focus", "imitate"].map((n) => named[n].get()[0]);
    const focused = !!focus && imitate !== "score", list = shape ? shape === "list" : focused;
    const enabled = { max_depth: !list, max_conditions: list, miss_cost: focused };
    for (const [name, is] of Object.entries(enabled)) named[name].input.disabled = !is;
    optionsFold.count();
    readingFold.count();
  }

  /** Shows the controls that a problem asks for. */
  function point(asks: string[]): void {
    for (const { spec, element } of reading) {
      element.classList.toggle("asked", asks.includes(spec.name));
    }
    if (asks.length) readingFold.open(true);
  }

  table.addEventListener("change", () => {
    const key = table.value;
    status.attempt(() => inTurn(() => switchTo(key)));
  });
  readingFold.panel.addEventListener(
    "change",
    () => status.attempt(() => inTurn(() => load(current, held()))),
  );
  optionsFold.panel.addEventListener("change", settle);
  optionsFold.panel.addEventListener("input", settle);
  file.addEventListener("change", () => {
    const [given] = file.files!;
    file.value = "";
    status.attempt(() =>
      inTurn(async () => {
        if (given.size > choices.maxUploadBytes) {
          throw new Problem(`An upload can be ${choices.maxUploadBytes / 1e6} MB at most.`);
        }
        const uploaded = await status.while("table", (...how) => upload(given, ...how));
        offer(uploaded);
        await switchTo(uploaded.key);
      })
    );
  });
  choices.tables.forEach(offer);

  const labelled = (input: HTMLElement) =>
    html("label", {}, html("span", {}, input.ariaLabel), input);
  return {
    point,
    offerClasses: named.focus.offer,
    fields: [
      labelled(table),
      button({ class: "plain" }, () => file.click(), "Upload…"),
      file,
      readingFold.toggle,
      named.target.element,
      labelled(model),
      named.max_depth.element,
      optionsFold.toggle,
    ],
    folds: [readingFold.panel, optionsFold.panel],
    held,
    read: () => inTurn(() => Promise.resolve(`${held()}`)),
    /** Leaves a working form, even if it then refuses the address. */
    write: (saved: URLSearchParams) =>
      inTurn(async () => {
        const key = saved.get("table");
        if (key && !tables.has(key)) (await ask<Table[]>("tables")).forEach(offer);
        if (!key || !tables.has(key)) {
          await switchTo(current || choices.tables[0].key);
          if (!key) return;
          throw new Problem(
            "The server no longer has the table of this address. Upload it again, or choose another.",
          );
        }
        const lost = (await load(key, saved)).map((name) => `“${name}”`).join(", ");
        if (lost) {
          throw new Problem(`This address needs ${lost}, which is no longer there. Choose again.`);
        }
      }),
  };
}

function copy(name: string, from: URLSearchParams, to: URLSearchParams): void {
  to.delete(name);
  for (const value of from.getAll(name)) to.append(name, value);
}

function fieldset(title: string, controls: Control[]): HTMLElement {
  return html("fieldset", {}, html("legend", {}, title), ...controls.map(({ element }) => element));
}

/** Its button counts the controls that are set, so that none acts unseen. */
function fold(title: string, controls: Control[], ...content: HTMLElement[]) {
  const panel = html("div", { class: "fold", hidden: true }, ...content);
  const open = (is: boolean) => {
    panel.hidden = !is;
    set(toggle, { "aria-expanded": is });
  };
  const toggle = button(
    { class: "plain", "aria-expanded": false },
    () => open(!!panel.hidden),
    title,
  );
  const count = () => {
    const n = controls.filter(({ get, input }) => get().length && !input.disabled).length;
    fill(toggle, n ? `${title} (${n})` : title);
  };
  return { panel, toggle, open, count };
}
