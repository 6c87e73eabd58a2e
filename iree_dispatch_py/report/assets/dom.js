// Everything from the report enters the page through these, as text nodes and never as markup.

const byId = (id) => document.getElementById(id);

/** `el("div.a.b", {title}, ...children)`. Children may be arrays; false, null and "" are left out. */
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  return fill(node, children);
}

function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

const number = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const withoutFolders = (location) => location.replace(/^.*[/\\](?=.*:\d+:\d+$)/s, "");
const source = (op) => op.nodes[0] ?? withoutFolders(op.location);
const opName = (op) => op.kind || (op.name ?? op.op);
const endsOf = (split) => `${split.from.label} → ${split.to.label}`;
const linkButton = (onclick, text) => el("button.link", { onclick }, text);
const ruleColor = (rule) => `--rule: var(--color-${rule.color})`;

/** Rows of one height, of which only those in view exist. `draw(first, end)` makes them. */
class RowWindow {
  constructor(scroller, rowHeight, draw) {
    Object.assign(this, { scroller, rowHeight, draw, count: 0 });
    this.rows = el("div.rows");
    this.extent = el("div.extent", {}, this.rows);
    scroller.append(this.extent);
    scroller.addEventListener("scroll", () => this.follow());
    new ResizeObserver(() => this.follow()).observe(scroller);
  }

  reset(count) {
    this.count = count;
    this.extent.style.height = `${count * this.rowHeight}px`;
    this.rows.replaceChildren();
    this.scroller.scrollTop = 0;
    this.drawn = null;
  }

  /** The first and last row in view, with fractions. */
  get visible() {
    const { scrollTop, clientHeight } = this.scroller;
    return [scrollTop / this.rowHeight, (scrollTop + clientHeight) / this.rowHeight];
  }

  follow() {
    if (!this.drawn) return;
    const [top, bottom] = this.visible;
    if (top < this.drawn[0] || Math.min(bottom, this.count) > this.drawn[1]) this.redraw();
  }

  redraw() {
    const spare = 8;
    const [top, bottom] = this.visible;
    const first = Math.max(0, Math.floor(top) - spare);
    const end = Math.min(this.count, Math.ceil(bottom) + spare);
    this.drawn = [first, end];
    this.rows.style.cssText = `top: ${first * this.rowHeight}px; --row: ${this.rowHeight}px`;
    fill(this.rows, [this.draw(first, end)]);
  }

  /** Scrolls only if the row is out of view: by the least if it is near, else to the middle. */
  reveal(row) {
    const [top, bottom] = this.visible;
    const shift = Math.min(0, row - top) || Math.max(0, row + 1 - bottom);
    const rows = Math.abs(shift) <= 2 ? shift : row + 0.5 - (top + bottom) / 2;
    this.scroller.scrollTop += rows * this.rowHeight;
  }
}
