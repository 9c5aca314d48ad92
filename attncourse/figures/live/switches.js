import { dot, heat, softmax } from "./base.js";
export default ({ english, heads }) => ({
  controls: { scale: true, "causal mask": false, positions: false, backwards: false },
  view({ scale, "causal mask": causal, positions, backwards }) {
    const { Q, K } = heads[+positions][+backwards];
    const words = backwards ? [...english].reverse() : english;
    const weights = Q.map((q, i) => softmax(K.map((k) => dot(q, k) / (scale ? Math.sqrt(k.length) : 1)), (j) => !causal || j <= i));
    return heat(`Self-attention over “${words.join(" ")}”`, weights, words, words);
  },
});
