import { mix, p, softmax, sum, table, two, vector } from "./base.js";
export default ({ english, scores, values }) => ({
  controls: { "keys in a tile": { min: 1, max: 6, value: 3 }, "tiles read": { min: 1, max: scores.length, value: 2 } },
  view({ "keys in a tile": size, "tiles read": read }) {
    let [largest, total, mixed] = [-Infinity, 0, values[0].map(() => 0)];
    const rows = [];
    for (let start = 0; start < Math.min(size * read, scores.length); start += size) {
      const tile = scores.slice(start, start + size);
      const next = Math.max(largest, ...tile);
      const [shrink, powers] = [Math.exp(largest - next), tile.map((e) => Math.exp(e - next))];
      const added = mix(powers, values.slice(start, start + size));
      [largest, total, mixed] = [next, shrink * total + sum(powers), mixed.map((x, n) => shrink * x + added[n])];
      rows.push([english.slice(start, start + size).join(" "), largest, start ? two(shrink) : "", total, vector(mixed.map((x) => x / total))]);
    }
    return [
      table("All that is kept after each tile", ["keys", "largest score", "shrink by", "total", "mixed ÷ total"], rows),
      p(`${Math.min(size * read, scores.length)} of ${scores.length} keys read. One softmax over all of them gives ${vector(mix(softmax(scores), values))}.`),
    ];
  },
});
