// Everything from the cluster goes into the page as a text node, never as HTML.

export const byId = (id) => document.getElementById(id);
export const plural = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== "" && child != null));
  return node;
}

export function link(href, className, ...children) {
  return Object.assign(element("a", className, ...children), { href });
}

export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const hasSelection = (node) => !getSelection().isCollapsed && getSelection().containsNode(node, true);
const focusable = (node) => [...node.querySelectorAll("a, summary")];

// sync makes a list show items. It redraws only those that have changed, and keeps what the
// reader has done: an item stays as it is while text in it is selected, and keeps its focus and its open parts.
export function sync(id, items, keyOf, draw) {
  const list = byId(id);
  const old = new Map([...list.children].map((node) => [node.key, node]));
  const nodes = items.map((item, i) => {
    const key = String(keyOf(item, i)), data = JSON.stringify(item), before = old.get(key);
    old.delete(key);
    if (before && (before.data === data || hasSelection(before))) return before;
    const node = Object.assign(draw(item), { key, data });
    if (before) replace(before, node);
    return node;
  });
  old.forEach((node) => node.remove());
  const focused = document.activeElement;
  nodes.forEach((node, i) => list.children[i] === node || list.insertBefore(node, list.children[i] ?? null));
  // A node that is moved loses the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function replace(before, node) {
  const focused = focusable(before).indexOf(document.activeElement);
  const parts = node.querySelectorAll("details");
  before.querySelectorAll("details").forEach((part, i) => parts[i] && (parts[i].open = part.open));
  before.replaceWith(node);
  focusable(node)[focused]?.focus({ preventScroll: true });
}
