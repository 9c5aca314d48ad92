import { bar, mix, p, role, row, softmax, table, vector } from "./base.js";
export default ({ sentences }) => ({
  controls: { sentence: sentences.map((s) => s.english.join(" ")), step: { min: 1, max: sentences[0].steps.length, value: 1 } },
  view({ sentence, step }) {
    const { english, states, summary, steps } = sentences[sentence];
    const { scores, likeliest } = steps[step - 1];
    const written = steps.slice(0, step - 1).map((earlier) => earlier.likeliest[0][0]);
    const next = table("The likeliest next words", ["word", "probability"], likeliest.map(([word, share]) => [word, bar(share)]));
    const soFar = p("Written so far: ", written.join(", ") || "nothing");
    if (!scores) return [soFar, p("The ", role("value", "context vector"), `, the same at every step: ${vector(summary)}`), next];
    const weights = softmax(scores);
    const looked = table("Score, then softmax", [role("key", "key"), "score", role("weight", "weight")], english.map((word, j) => [word, scores[j], bar(weights[j])]));
    return [soFar, row([looked, p("The ", role("value", "weighted sum"), ` of the states: ${vector(mix(weights, states))}`)], next)];
  },
});
