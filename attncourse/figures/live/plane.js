import { bar, dot, el, mix, p, role, row, softmax, table, vector } from "./base.js";
export default ({ english, keys, start }) => ({
  controls: { across: { min: -3, max: 3, step: 0.1, value: start[0] }, up: { min: -3, max: 3, step: 0.1, value: start[1] } },
  view({ across, up }, set) {
    const query = [across, up];
    const scores = keys.map((key) => dot(query, key));
    const weights = softmax(scores);
    const context = mix(weights, keys);
    const at = ([x, y]) => [170 + 48 * x, 170 - 48 * y];
    const line = (from, to, attributes) => el("path", { d: `M${at(from)}L${at(to)}`, ...attributes });
    const label = (point, dy, text) => el("text", { x: at(point)[0], y: at(point)[1] + dy }, text);
    const disc = (point, r, name) => el("circle", { cx: at(point)[0], cy: at(point)[1], r, class: name });
    const plane = el(
      "svg",
      { viewBox: "0 0 340 340", role: "img", "aria-label": "A query, four keys and their weighted sum in a plane. The table gives the numbers.", style: "cursor:crosshair" },
      line([-3.3, 0], [3.3, 0], { opacity: 0.5 }),
      line([0, -3.3], [0, 3.3], { opacity: 0.5 }),
      keys.map((key, j) => [line(context, key, { class: "weight", "stroke-width": 9 * weights[j] }), disc(key, 6, "key"), label(key, -16, english[j])]),
      el("rect", { x: at(context)[0] - 6, y: at(context)[1] - 6, width: 12, height: 12, class: "value", style: "fill-opacity:1" }),
      label(context, 17, "context"),
      line([0, 0], query, { class: "query", "stroke-width": 2 }),
      disc(query, 11, "query"),
      label(query, 21, "query"),
    );
    plane.style.touchAction = "none";
    plane.addEventListener("pointerdown", (down) => {
      const box = plane.getBoundingClientRect();
      const holder = plane.closest(".view"); // the plane is replaced as it is dragged, and this is not
      const units = (pixels) => ((pixels * 340) / box.width - 170) / 48;
      holder.onpointermove = (event) => set({ across: units(event.clientX - box.left), up: -units(event.clientY - box.top) });
      holder.onpointerup = holder.onpointercancel = () => (holder.onpointermove = null);
      holder.setPointerCapture(down.pointerId);
      holder.onpointermove(down);
      down.preventDefault();
    });
    const header = [role("key", "key"), "score", role("weight", "weight")];
    return row(plane, [
      table(["The ", role("query", "query"), ` is ${vector(query)}`], header, english.map((word, j) => [word, scores[j], bar(weights[j])])),
      p("The ", role("value", "context vector"), ` is ${vector(context)}`),
    ]);
  },
});
