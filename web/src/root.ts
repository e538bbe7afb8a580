import { FONT, html } from "./dom.ts";

/** The style sheet, put here by build.ts. */
declare const STYLES: string;

/** The element to draw in. It is in a shadow root, so that no style leaks in or out. */
export function mounted(host: HTMLElement): HTMLElement {
  const root = html("div", { class: "view", style: `font-family:${FONT}`, tabindex: -1 });
  host.attachShadow({ mode: "open" }).append(html("style", {}, STYLES), root);
  return root;
}
