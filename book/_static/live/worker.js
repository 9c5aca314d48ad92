// Python, off the page's thread. Everything that it loads comes from ../runtime, on this site.
const runtime = (name) => new URL(`../runtime/${name}`, import.meta.url).href;
const plainFetch = fetch.bind(self);
let [loaded, python] = [0];

self.fetch = async (...request) => {
  const response = await plainFetch(...request);
  if (!response.ok) throw new Error(`${response.url} could not be fetched`);
  (async () => {
    for (const reader = response.clone().body.getReader(); ; ) {
      const { value } = await reader.read();
      if (!value) break;
      postMessage({ loaded: (loaded += value.length) });
    }
  })();
  return response;
};
self.onunhandledrejection = (event) => postMessage({ broken: String(event.reason) });
const bytes = async (address) => new Uint8Array(await (await fetch(address)).arrayBuffer());

async function start(numpy) {
  const { loadPyodide } = await import(runtime("pyodide.mjs"));
  const pyodide = await loadPyodide({ indexURL: runtime("") });
  pyodide.setStdin({ error: true });
  await pyodide.loadPackage(runtime(numpy), { messageCallback() {} });
  pyodide.unpackArchive(await bytes(runtime("course.zip")), "zip");
  return { files: pyodide.FS, call: pyodide.pyimport("page").call };
}

self.onmessage = async ({ data: { numpy, files, request } }) => {
  python ??= await start(numpy);
  const missing = files.filter((name) => !python.files.analyzePath(name).exists);
  await Promise.all(missing.map(async (name) => python.files.writeFile(name, await bytes(runtime(name)))));
  postMessage({ running: true });
  postMessage(JSON.parse(python.call(JSON.stringify(request))));
};
