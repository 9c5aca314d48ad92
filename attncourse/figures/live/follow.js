import { bar, dot, mix, p, role, softmax, table, vector } from "./base.js";
export default ({ english, layers }) => ({
  controls: { word: english, numbers: Object.keys(layers) },
  view({ word, numbers }) {
    const { X, W_Q, W_K, W_V } = Object.values(layers)[numbers];
    const [Q, K, V] = [W_Q, W_K, W_V].map((W) => X.map((x) => mix(x, W)));
    const scores = K.map((k) => dot(Q[word], k));
    const weights = softmax(scores);
    const header = ["", role("key", "key"), "score", role("weight", "weight"), role("value", "value")];
    return [
      p(`The embedding of “${english[word]}” is ${vector(X[word])}, so its `, role("query", "query"), ` is ${vector(Q[word], 2)}.`),
      table("It asks every word, itself included", header, english.map((other, j) => [other, vector(K[j], 2), scores[j], bar(weights[j]), vector(V[j], 2)])),
      p("Its new vector is the ", role("value", "weighted sum"), ` of the values: ${vector(mix(weights, V), 2)}.`),
    ];
  },
});
