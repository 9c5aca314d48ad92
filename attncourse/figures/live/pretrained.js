import { heat, p, sum } from "./base.js";
export default ({ heads }) => ({
  controls: { head: Object.keys(heads), "weight × length of value": false },
  view({ head, "weight × length of value": weighed }) {
    const { says, tokens, weights, lengths } = Object.values(heads)[head];
    const parts = weights.map((row) => row.map((w, j) => w * (weighed ? lengths[j] : 1)));
    const shares = parts.map((row) => row.map((part) => part / sum(row)));
    return [p(says), heat(weighed ? "Each token's share of what is passed on" : "The weights", shares, tokens, tokens)];
  },
});
