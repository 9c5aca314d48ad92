import { el, p } from "./base.js";
export default ({ sentences, words }) => ({
  controls: { commands: { min: 1, max: sentences.length, value: 5 } },
  view({ commands }) {
    const { english, models } = sentences[commands - 1];
    const word = ([hindi, right]) => {
      const [sound, meaning] = words[hindi];
      return el("span", { class: "word" }, hindi, el("br", {}), el("i", {}, sound), el("br", {}), right ? meaning : el("u", {}, meaning));
    };
    return [
      p(`${english.split(" ").length} words: ${english}`),
      Object.entries(models).map(([name, written]) => [
        p(el("b", {}, name), `: ${written.filter(([, right]) => !right).length} of ${written.length} words wrong or out of place`),
        el("div", {}, written.map(word)),
      ]),
    ];
  },
});
