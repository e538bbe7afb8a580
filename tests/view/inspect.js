// What is wrong with the view as it stands: a list of faults, which should be empty.
(() => {
  const root = document.getElementById("glasstree").shadowRoot, faults = [];
  const all = (query, within = root) =>
    [...within.querySelectorAll(query)].filter((each) =>
      each.checkVisibility()
    );
  const box = (element) => element.getBoundingClientRect();
  const textBox = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  };
  const [view] = all(".view"), [scroller] = all(".scroller");
  if (view.scrollWidth > view.clientWidth) {
    faults.push("the page scrolls sideways");
  }
  if (!root.activeElement) faults.push("the focus is lost");
  for (const each of all(".legend:not(.long), .within, .tabs, .caption")) {
    if (
      each.scrollHeight > each.clientHeight + 3 ||
      each.scrollWidth > each.clientWidth + 1
    ) {
      faults.push(`${each.className} is clipped`);
    }
  }
  if (!scroller) return faults;

  const sheet = scroller.firstChild,
    top = box(scroller).top + box(all(".heads")[0]).height;
  const bottom = Math.min(
    box(scroller).top + scroller.clientHeight,
    box(sheet).bottom,
  );
  if (
    scroller.scrollHeight >
      Math.max(sheet.offsetHeight, scroller.clientHeight) + 1
  ) {
    faults.push("the scroller is taller than its rules");
  }
  const inView = (each) => box(each).bottom > top && box(each).top < bottom;
  const rules = all(".rule").filter(inView);
  for (
    let y = top + 2;
    y < bottom - 2 && sheet.dataset.reading !== "tree";
    y += 9
  ) {
    if (
      !rules.some((rule) => box(rule).top <= y + 1 && y - 1 <= box(rule).bottom)
    ) {
      faults.push(`no rule is drawn at ${y}`);
      break;
    }
  }
  for (const rule of rules) {
    for (const text of all(".words p, .text, .figure", rule)) {
      const own = textBox(text),
        row = box(rule),
        cell = box(text.closest("[role=gridcell]"));
      if (
        own.top < row.top - 1 || own.bottom > row.bottom + 1 ||
        own.right > Math.min(cell.right, row.right) + 1
      ) {
        faults.push(`clipped: ${text.textContent}`);
      }
    }
  }
  const nodes = all(".tree:not(.flow) .node");
  if (
    nodes.length &&
    !nodes.some((node) => node.dataset.node === "0" && inView(node))
  ) faults.push("no root");
  const leaves = Math.min(
    ...nodes.filter((node) => node.dataset.leaf === "true").map((node) =>
      box(node).right
    ),
  );
  for (const label of all(".question").filter(inView)) {
    if (
      box(label).right > leaves ||
      /[≤>] ?\n|\d…|\.\n/.test(label.textContent.split("\n").at(-1))
    ) {
      faults.push(`a label is broken: ${label.textContent}`);
    }
  }
  return faults;
})();
