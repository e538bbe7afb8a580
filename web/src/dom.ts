// Elements are built from nodes and text, never from markup, so users' text stays text.

type Attributes = Record<string, string | number | boolean | null | undefined>;
export type Child = Node | string | false | null | undefined;

export function set<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, `${value}`);
  }
  return element;
}

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...children.filter((child) => child) as (Node | string)[]);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(set(document.createElement(tag), attributes), ...children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(set(element, attributes), ...children);
}

export function button(attributes: Attributes, press: () => void, ...children: Child[]) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", press);
  return element;
}

/** Keeps one child of `parent` for each key, in order. Children that stay keep focus and motion. */
export function keyed<E extends Element>(parent: Element, create: (key: number) => E) {
  let shown = new Map<number, E>();
  // Children that left lately are kept, because a fold is so often undone.
  const spare = new Map<number, E>();
  return (keys: number[]): Map<number, E> => {
    const next = new Map(keys.map((key) => [key, shown.get(key) ?? spare.get(key) ?? create(key)]));
    if (spare.size > 400) spare.clear();
    for (const [key, element] of shown) {
      if (next.has(key)) continue;
      element.remove();
      spare.set(key, element);
    }
    let cursor = parent.firstElementChild;
    for (const element of next.values()) {
      if (element === cursor) cursor = cursor.nextElementSibling;
      else parent.insertBefore(element, cursor);
    }
    return shown = next;
  };
}

/** A name that may wrap between the words of camelCase and snake_case. */
export function wrappable(name: string): Child[] {
  return name.split(/(?<=[a-z])(?=[A-Z0-9])|(?<=[_/.])/).flatMap((part) => [part, html("wbr")]);
}

export const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const ruler = document.createElement("canvas").getContext("2d")!;
ruler.font = `12px ${FONT}`;
const widths = new Map<string, number>();

/** The width of 12-pixel text, without asking for a layout. */
export function textWidth(text: string): number {
  if (!widths.has(text)) widths.set(text, ruler.measureText(text).width);
  return widths.get(text)!;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

export function largest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** A modal dialog that is gone once closed. */
export function dialog(title: string, ...content: Child[]): HTMLDialogElement {
  const close = button({ class: "plain" }, () => element.close(), "Close");
  const head = html("div", { class: "dialog-head" }, html("h2", {}, title), close);
  const element = html("dialog", { "aria-label": title }, head, ...content);
  element.addEventListener("close", () => element.remove());
  return element;
}

/** Runs `action` once the calls have paused. The arguments only serve an effect, to be watched. */
export function settled(action: () => unknown): (...watched: unknown[]) => void {
  let timer: ReturnType<typeof setTimeout>;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 80);
  };
}
