// Type a sentence, and see three models translate it.
import { el, heat, mount, p, sum } from "./base.js";
import { available, call, megabytes } from "./python.js";

const MODELS = { "hindi-fixed": "Fixed vector", "hindi-luong": "Luong", "hindi-transformer": "Transformer" };
const FILES = Object.keys(MODELS).flatMap((name) => [`${name}.json`, `${name}.safetensors`]);

function attention({ maps, source_tokens: english, labels, target_tokens: hindi }) {
  const kinds = [
    ["cross", "The Hindi asks, and the English answers.", labels, english],
    ["encoder", "Self-attention: the English asks and answers.", english, english],
    ["decoder", "Causal self-attention, over the Hindi read so far.", ["<start>", ...labels].slice(0, -1), ["<start>", ...hindi].slice(0, -1)],
  ];
  const heads = maps["cross 0"].map((_, n) => `${n + 1}`);
  const layers = Object.keys(maps).filter((name) => name.startsWith("cross")).map((_, n) => `${n + 1}`);
  return {
    controls: { attention: kinds.map(([kind]) => kind), layer: { min: 1, max: layers.length, value: layers.length }, head: ["mean", ...heads] },
    view({ attention, layer, head }) {
      const [kind, says, rows, keys] = kinds[attention];
      const tables = maps[`${kind} ${layer - 1}`];
      const mean = tables[0].map((row, i) => row.map((_, j) => sum(tables.map((table) => table[i][j])) / tables.length));
      return heat(says, head ? tables[head - 1] : mean, rows, keys);
    },
  };
}

function show([name, result]) {
  const figure = el("div", {});
  const { maps, labels, source_tokens: english, translation } = result;
  if (labels.length && maps.cross) mount(figure, { controls: {}, view: () => heat("The Hindi asks, and the English answers.", maps.cross[0], labels, english) });
  if (labels.length && maps["cross 0"]) mount(figure, attention(result));
  return [p(el("b", {}, MODELS[name]), ": ", el("span", { class: "translation" }, translation)), figure];
}

const place = document.querySelector("#translator");
if (place && available) {
  const input = el("input", { type: "text", value: "please turn off the kitchen lights", required: "", lang: "en" });
  const form = el("form", {}, el("label", {}, "An English sentence", input), el("button", {}, "Translate"));
  const status = el("p", { role: "status" }, `The first click downloads ${Math.ceil(megabytes(FILES))} MB from this site. What you type stays on your device.`);
  const results = el("div", {});
  place.replaceChildren(form, status, results);
  form.onsubmit = async (event) => {
    event.preventDefault();
    form.lastChild.disabled = true;
    try {
      const found = Object.entries(await call(["translate", input.value, Object.keys(MODELS)], status, FILES));
      const { unknown, source_tokens: english } = found[0][1];
      const warning = `The models never saw these words, so the translations may be wrong: ${unknown.join(", ")}`;
      status.replaceChildren(unknown.length ? el("span", {}, warning) : english.length ? "Done." : "There are no words to translate.");
      results.replaceChildren(...found.flatMap(show));
    } catch (error) {
      status.replaceChildren(error.message);
      results.replaceChildren();
    }
    form.lastChild.disabled = false;
  };
}
