import { heat, p } from "./base.js";
export default ({ kinds }) => {
  const count = (items) => items.map((_, n) => `${n + 1}`);
  const layers = Object.values(kinds)[0].weights;
  return {
    controls: { attention: Object.keys(kinds), layer: count(layers), head: count(layers[0]) },
    view({ attention, layer, head }) {
      const { says, rows, keys, weights } = Object.values(kinds)[attention];
      return [p(says), heat(`Layer ${layer + 1}, head ${head + 1}`, weights[layer][head], rows, keys)];
    },
  };
};
