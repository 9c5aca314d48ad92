// Turn a worksheet's NumPy cells into editors. Work is kept in this browser, and can be saved as a notebook.
import { el, p } from "./base.js";
import { available, call, megabytes, stop } from "./python.js";

const FORMAT = 1; // of what is kept here, and of the notebook
const codeOf = (cell) => cell.querySelector("pre").textContent;
const tally = el("span", {});

function kept(name, changes) {
  const key = `attncourse:${name}`;
  try {
    const work = { ...JSON.parse(localStorage.getItem(key)), ...changes };
    if (changes) localStorage.setItem(key, JSON.stringify({ ...work, format: FORMAT }));
    return work;
  } catch {
    return {}; // storage is switched off, and the page works without it
  }
}

function indent(event) {
  const area = event.target;
  if (event.key !== "Enter" || event.isComposing) return; // Tab is left alone, so that it still moves on
  const line = area.value.slice(0, area.selectionStart).split("\n").pop();
  event.preventDefault();
  document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}${line.endsWith(":") ? "    " : ""}`);
}

function editor(cell) {
  const name = cell.className.match(/tag_exercise-([\w-]+)/)[1].replaceAll("-", "_");
  const stub = codeOf(cell);
  const area = el("textarea", { "aria-label": `Your code for ${name}`, spellcheck: false, autocapitalize: "off", autocorrect: "off", wrap: "off" });
  const [status, print] = [el("div", { role: "status", class: "verdict" }), el("pre", { class: "for-print" })];
  const [run, halt, reset] = ["Check", "Stop", "Start again"].map((label) => el("button", { type: "button" }, label));
  function fit() {
    area.rows = Math.max(5, area.value.split("\n").length + 1);
    print.textContent = area.value;
  }
  function show({ status: state = "", message = "", printed = "" }) {
    const [words, ...numbers] = message.split("\n\n");
    status.dataset.status = state;
    status.replaceChildren(el("div", {}, words), ...[numbers.join("\n\n"), printed].filter(Boolean).map((text) => el("pre", { tabindex: 0 }, text)));
    const passed = document.querySelectorAll(".verdict[data-status=passed]").length;
    tally.textContent = `${passed} of ${document.querySelectorAll(".verdict").length} passed. `;
  }
  function changed() {
    fit();
    kept(name, { code: area.value, result: {} });
    if (status.dataset.status === "passed") show({});
  }
  area.oninput = changed;
  area.onkeydown = (event) => (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey) ? (event.preventDefault(), run.click()) : indent(event));
  halt.onclick = () => stop();
  halt.disabled = true;
  reset.onclick = () => {
    if (area.value !== stub && !confirm("Throw away your code for this exercise?")) return;
    area.value = stub;
    changed();
    show({});
  };
  run.onclick = async () => {
    const code = area.value;
    [run.disabled, halt.disabled, status.dataset.status] = [true, false, ""];
    const result = await call(["try_answer", name, code], status).catch((error) => ({ message: error.message }));
    [run.disabled, halt.disabled] = [false, true];
    if (area.value === code) kept(name, { code, result });
    show(result);
  };
  for (let next = cell.nextElementSibling; next?.matches(".tag_check, .tag_measure"); next = next.nextElementSibling) next.style.display = "none";
  cell.replaceWith(el("div", { class: "editor", id: `editor-${name}` }, area, print, el("div", { class: "buttons" }, run, halt, reset), status));
  area.value = kept(name).code ?? stub;
  fit();
  show(kept(name).result ?? {});
  return [name, area];
}

function download(setup, editors) {
  const worksheet = location.pathname.split("/").pop().replace(".html", "");
  const cell = (source, n) => ({ cell_type: "code", id: `c${n}`, metadata: {}, execution_count: null, outputs: [], source });
  const notebook = {
    cells: [setup, ...editors.map(([, area]) => area.value)].map(cell),
    metadata: { attncourse: { format: FORMAT, worksheet, exercises: editors.map(([name]) => name) } },
    nbformat: 4,
    nbformat_minor: 5,
  };
  el("a", { href: URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)])), download: `${worksheet}.ipynb` }).click();
}

const setup = document.querySelector(".tag_setup");
if (setup && available) {
  const save = el("button", { type: "button" }, "Download my answers");
  const how = `On this page you can do the NumPy exercises in place. The first Check downloads ${Math.ceil(megabytes())} MB from this site, and your code is kept in this browser. The torch exercises need the notebook.`;
  document.querySelector("#in-page").replaceChildren(p(how), p(tally, save));
  const editors = [...document.querySelectorAll(".tag_answer:not(.tag_torch)")].map(editor);
  save.onclick = () => download(codeOf(setup).replace(/^(import|from) torch.*\n/gm, ""), editors);
}
