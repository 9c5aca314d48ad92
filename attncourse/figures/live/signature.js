import { el, heat, p, role, row } from "./base.js";
export default ({ english, hindi, mechanisms }) => ({
  controls: { attention: Object.keys(mechanisms) },
  view({ attention }) {
    const { query, key, value, score, rows, weights, says } = Object.values(mechanisms)[attention];
    const within = attention === 2;
    const text = (x, y, words, size = 14) => el("text", { x, y, "font-size": size }, words);
    const box = (x, y, width, name, words, detail) =>
      el("g", { class: name }, el("rect", { x: x - width / 2, y: y - (detail ? 22 : 14), width, height: detail ? 44 : 28, rx: 6 }), text(x, detail ? y - 9 : y, words), detail ? text(x, y + 10, detail, 12) : []);
    const arrow = (name, points, width = 1.5) => {
      const [[x0, y0], [x, y]] = points.slice(-2);
      const turn = `rotate(${(Math.atan2(y - y0, x - x0) * 180) / Math.PI} ${x} ${y})`;
      return el("g", { class: name, "stroke-width": width }, el("path", { d: `M${points.join("L")}` }), el("path", { d: `M${x - 7} ${y - 4}L${x} ${y}l-7 4`, transform: turn }));
    };
    const diagram = el(
      "svg",
      { viewBox: "0 0 360 330", role: "img", "aria-label": `Score, softmax and weighted sum. ${says}` },
      box(165, 16, 150, "weight", "3. weighted sum"),
      box(165, 64, 150, "weight", "2. softmax"),
      box(165, 120, 150, "weight", "1. score", score),
      arrow("weight", [[165, 98], [165, 80]]),
      arrow("weight", [[165, 50], [165, 32]]),
      box(55, 204, 106, "query", "queries", query),
      box(180, 204, 106, "key", "keys", key),
      box(305, 204, 106, "value", "values", value),
      arrow("query", [[55, 182], [55, 120], [88, 120]]),
      arrow("key", [[180, 182], [180, 144]]),
      arrow("value", [[305, 182], [305, 16], [242, 16]]),
      within ? [] : box(66, 304, 128, "", hindi, "the Hindi so far"),
      box(250, 304, 190, "", english.join(" "), "the English"),
      arrow("query", within ? [[190, 282], [70, 229]] : [[55, 282], [55, 229]], 3.5),
      arrow("key", [[230, 282], [190, 228]]),
      arrow("value", [[270, 282], [300, 228]]),
    );
    const caption = ["The weights: a row for each ", role("query", "query"), ", a column for each ", role("key", "key")];
    return row(diagram, [el("p", { "aria-live": "polite" }, says), heat(caption, weights, rows, english), p("The three steps stay the same.")]);
  },
});
