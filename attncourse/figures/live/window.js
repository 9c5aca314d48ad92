import { heat, p, softmax, sum, two } from "./base.js";
export default ({ english, hindi, scores }) => ({
  controls: { attention: ["global", "local-m", "local-m with a bell"], radius: { min: 1, max: 6, value: 2 } },
  view({ attention, radius }) {
    const weights = scores.map((row, i) =>
      softmax(row, (j) => !attention || Math.abs(j - i) <= radius).map((w, j) => w * (attention === 2 ? Math.exp((-2 * (j - i) ** 2) / radius ** 2) : 1)),
    );
    const lost = hindi.filter((_, i) => weights[i][scores[i].indexOf(Math.max(...scores[i]))] === 0);
    return [
      heat("The trained model's scores, seen through a window", weights, hindi, english),
      p(attention === 2 ? `A row now adds up to as little as ${two(Math.min(...weights.map(sum)))}. ` : "",
        lost.length ? `${lost.length} of the ${hindi.length} steps cannot see the word that they score highest.` : "Every step can see the word that it scores highest."),
    ];
  },
});
