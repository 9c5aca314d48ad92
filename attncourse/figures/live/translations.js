import { el, heat, p } from "./base.js";
export default ({ sentences }) => ({
  controls: { sentence: Object.keys(sentences), model: Object.keys(Object.values(sentences)[0]) },
  view({ sentence, model }) {
    const { translation, source, target, weights } = Object.values(Object.values(sentences)[sentence])[model];
    return [el("p", { style: "font-size:18px" }, translation), weights ? heat("Attention to the source, as each piece is written", weights, target, source) : p("A fixed-vector model has no attention to show.")];
  },
});
