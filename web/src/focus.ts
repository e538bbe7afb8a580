// The keyboard stays in the view when the element that had it is taken away.

export function keepFocus(root: HTMLElement): void {
  let held: HTMLElement | null = null;
  const shadow = root.getRootNode() as ShadowRoot;
  const isGone = (element: HTMLElement) =>
    !element.isConnected || element.matches(":disabled, [hidden], [hidden] *");

  root.addEventListener("focusin", ({ target }) => held = target as HTMLElement);
  root.addEventListener("focusout", ({ target }) =>
    setTimeout(() => {
      // The reader left of their own accord.
      if (held === target && !isGone(held!) && shadow.activeElement !== held) held = null;
    }));
  new MutationObserver((changes) => {
    if (!held || ![null, held].includes(shadow.activeElement as HTMLElement)) return;
    // An element also loses the focus by being moved.
    const moved = changes.some(({ addedNodes }) =>
      [...addedNodes].some((node) => node.contains(held))
    );
    if (!isGone(held)) return void (moved && held.focus({ preventScroll: true }));
    const { id, dataset: { testid } } = held;
    const likes = [id && `#${id}`, testid && `[data-testid="${testid}"][tabindex="0"]`];
    const found = likes.map((query) => query && root.querySelector<HTMLElement>(query));
    (found.find((each) => each && !isGone(each)) || root).focus({ preventScroll: true });
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}
