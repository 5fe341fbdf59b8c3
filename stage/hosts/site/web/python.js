// The web worker: it loads Python, then answers each message with the Server method that it names.
import { unpack } from "../stage/parcels.js";

const START = `
import sys
sys.path += ["/packages", "/lab"]
from pyodide.ffi import to_js

def start(helps, fetch, post_job):
    if helps:
        from stage.hosts.site.running import jobs, prepare
        prepare("/lab")
        methods = {"do": jobs.do}
    else:
        from stage.hosts.site.running.serving import Server
        server = Server("/lab", lambda name: fetch(name).to_bytes(), lambda job: post_job(to_js(job)))
        methods = {"finished": server.training.finished}
        methods |= {"respond": server.respond, "article": server.article}
    return lambda name, data: to_js(methods[name](data.to_bytes()))

start`;

const ports = new Set(); // embedded lessons share one worker
let asking = null; // the port whose message is being answered
let ready = null;

/** Python cannot wait for a promise, and a worker may block. */
function fetchNow(url) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  try {
    request.open("GET", url, false);
    request.send();
  } catch {
    return new Uint8Array();
  }
  return new Uint8Array(request.status === 200 ? request.response : 0);
}

async function load({ python, lab, bytes, helps }) {
  const plainFetch = fetch;
  let arrived = 0;
  const download = async (url, type = "") => {
    const response = await plainFetch(url);
    if (!response.ok) throw new Error(`${url} gave ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        arrived += chunk.length;
        for (const port of ports) port.postMessage({ progress: arrived / bytes });
        stream.enqueue(chunk);
      },
    });
    const body = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return new Blob([await new Response(body).arrayBuffer()], { type });
  };
  const own = {
    "pyodide.asm.wasm": download(`${python}wasm.bin`, "application/wasm"),
    "python_stdlib.zip": download(`${python}stdlib.bin`),
    "pyodide-lock.json": download(`${python}lock.bin`),
  };
  const bundles = Promise.all([`${python}packages.bin`, `${lab}lab.bin`].map((u) => download(u)));
  bundles.catch(() => {}); // it is awaited below
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    import(`${python}pyodide.js`),
    download(`${python}glue.bin`, "text/javascript").then(
      (code) => import(URL.createObjectURL(code)),
    ),
    ...Object.values(own),
  ]);
  // Pyodide asks for its files by name, and has no other way to be given them.
  globalThis.fetch = async (url) => new Response(await own[String(url).split("/").at(-1)]);
  const pyodide = await loadPyodide({ indexURL: python, createPyodideModule });
  for (const [index, bundle] of (await bundles).entries()) {
    for (const [name, data] of unpack(await bundle.arrayBuffer()).attached) {
      const path = `/${["packages", "lab"][index]}/${name}`;
      pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      pyodide.FS.writeFile(path, data, { canOwn: true });
    }
  }
  const postJob = (job) => asking.postMessage({ job });
  return pyodide.runPython(START)(helps, (name) => fetchNow(lab + name), postJob);
}

function listen(port) {
  ports.add(port);
  port.onmessage = async ({ data: { id, site, method, bytes } }) => {
    try {
      const call = await (ready ??= load(site));
      asking = port;
      port.postMessage({ id, result: call(method, bytes) });
    } catch (error) {
      port.postMessage({ id, error: String(error) });
    }
  };
}

if ("onconnect" in globalThis) globalThis.onconnect = (event) => listen(event.ports[0]);
else listen(globalThis);
