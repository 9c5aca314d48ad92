// What every figure shares: elements, tables, controls and attention itself. Text is only ever set as text.
const SVG = /^(svg|g|rect|circle|path|text|tspan)$/;

export function el(tag, attributes, ...children) {
  const svg = SVG.test(tag);
  const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(9)) {
    if (child instanceof Node) node.append(child);
    else String(child).split(/([\u0900-\u097f]+(?: [\u0900-\u097f]+)*)/).forEach((part, n) => {
      const hindi = n % 2 && el(svg ? "tspan" : "span", { lang: "hi" }, new Text(part));
      node.append(hindi || part);
    });
  }
  return node;
}

export const p = (...parts) => el("p", {}, parts);
export const row = (...parts) => el("div", { class: "row" }, parts.map((part) => el("div", {}, part)));
export const role = (name, ...parts) => el("span", { class: name }, parts);
export const two = (x) => (Math.abs(x) < 0.005 ? 0 : x).toFixed(2).replace("-", "−");
export const vector = (v, most = 3) => `(${v.slice(0, most).map(two).join(", ")}${v.length > most ? ", …" : ""})`;
export const bar = (share) => el("span", { class: "bar" }, two(share), el("i", { style: `width:${56 * share}px` }));

export function table(caption, header, rows) {
  const head = el("tr", {}, header.map((name) => (name ? el("th", { scope: "col" }, name) : el("td", {}))));
  const cell = (item) => (item.tagName === "TD" ? item : el("td", {}, typeof item === "number" ? two(item) : item));
  const body = rows.map(([label, ...items]) => el("tr", {}, el("th", { scope: "row" }, label), items.map(cell)));
  return el("div", {}, p(caption), el("div", { class: "scroll", tabindex: 0 }, el("table", {}, head, body)));
}

export function heat(caption, weights, rows, keys) {
  const cell = (w) => el("td", { style: `background:color-mix(in srgb,var(--weight) ${60 * w}%,transparent)` }, two(w));
  return table(caption, ["", ...keys.map((key) => role("key", key))], rows.map((label, i) => [label, ...weights[i].map(cell)]));
}

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
export const dot = (a, b) => sum(a.map((x, n) => x * b[n]));
export const mix = (weights, rows) => rows[0].map((_, n) => dot(weights, rows.map((r) => r[n])));

export function softmax(scores, allowed = () => true) {
  const largest = Math.max(...scores.filter((_, j) => allowed(j)));
  const powers = scores.map((e, j) => (allowed(j) ? Math.exp(e - largest) : 0));
  return powers.map((power) => power / (sum(powers) || 1));
}

// A control is a list of choices, a {min, max, step, value} slider, or true or false.
function control(name, spec) {
  if (typeof spec === "boolean") return el("label", {}, el("input", { type: "checkbox", name, ...(spec && { checked: "" }) }), name);
  if (!Array.isArray(spec)) return el("label", {}, name, el("input", { type: "range", name, ...spec }), el("output", { "aria-hidden": true }));
  if (spec.join("").length > 44) return el("label", {}, name, el("select", { name }, spec.map((text, value) => el("option", { value }, text))));
  const choice = (text, value) => el("label", {}, el("input", { type: "radio", name, value, ...(!value && { checked: "" }) }), text);
  return el("fieldset", {}, el("legend", {}, name), spec.map(choice));
}

// `view` gets each control's number (for choices, the place of the one chosen), and a function that sets controls.
export function mount(host, { controls, view }) {
  const form = el("form", { class: "controls" }, Object.entries(controls).map(([name, spec]) => control(name, spec)));
  const picture = el("div", { class: "view" });
  const field = (name) => form.elements.namedItem(name);
  const read = (name) => [name, field(name).type === "checkbox" ? field(name).checked : Number(field(name).value)];
  function draw(changes = {}) {
    for (const [name, value] of Object.entries(changes)) field(name).value = value;
    for (const output of form.querySelectorAll("output")) output.value = output.previousSibling.value;
    picture.replaceChildren(...[view(Object.fromEntries(Object.keys(controls).map(read)), draw)].flat(9));
  }
  form.addEventListener("input", () => draw());
  form.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation()); // or the page turns
  form.addEventListener("submit", (event) => event.preventDefault());
  (host.shadowRoot ?? host.attachShadow({ mode: "open" })).replaceChildren(el("style", {}, STYLE), el("div", { class: "frame" }, form, picture));
  draw();
}

export function define(tag, figure) {
  if (customElements.get(tag)) return;
  customElements.define(tag, class extends HTMLElement {
    connectedCallback() {
      if (!this.shadowRoot) mount(this, figure);
    }
  });
}
