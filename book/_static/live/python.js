// One worker for the page, started on first use. Stopping it is the only way to end an endless loop.
import { el } from "./base.js";
import runtime from "./runtime.js";

export const available = runtime !== null;
let worker, abandon;

export function megabytes(files = []) {
  return (runtime.python + files.reduce((total, name) => total + runtime.sizes[name], 0)) / 1e6;
}

export function stop(why = "Stopped. If it would not end, look for an endless loop.") {
  worker?.terminate();
  worker = undefined;
  abandon?.(new Error(why));
}

// Runs page.py's function `request[0]`. While it waits, `status` shows the download's progress.
export function call(request, status, files = []) {
  if (abandon) stop("Stopped, since another run was started.");
  worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const broken = () => stop("Python could not be loaded, or has failed. Check your connection, and try again.");
  const progress = el("progress", { max: megabytes(files), "aria-label": "download" });
  status.replaceChildren(`Loading Python (${Math.ceil(megabytes(files))} MB, once) `, progress);
  return new Promise((resolve, reject) => {
    const settle = (how) => (result) => {
      abandon = undefined;
      how(result);
    };
    abandon = settle(reject);
    worker.onerror = broken;
    worker.onmessage = ({ data }) => {
      if (data.loaded) progress.value = data.loaded / 1e6;
      else if (data.running) status.replaceChildren("Running…");
      else if (data.broken) broken();
      else if (data.error) settle(reject)(new Error(data.error));
      else settle(resolve)(data.value);
    };
    worker.postMessage({ numpy: runtime.numpy, files, request });
  });
}
