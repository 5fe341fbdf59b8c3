// The page's line to a Python in a web worker.
const WORKER = new URL("python.js", import.meta.url);
const HELPER_IDLE_MS = 60_000;

export class Line {
  onProgress = () => {};
  #waiting = new Map();
  #count = 0;
  #helper = null;
  #helperTimer = 0;
  #hasJob = false;

  constructor(site, shared = false) {
    this.site = site;
    try {
      this.#connect(shared);
    } catch {
      this.#connect(false); // this browser has no shared workers, or keeps them from a frame
    }
    // A shared Python outlives this page, and must not wait for its job.
    addEventListener("pagehide", () => this.#finish(new Uint8Array()));
  }

  #connect(shared) {
    this.worker = new (shared ? SharedWorker : Worker)(WORKER, { type: "module" });
    this.port = this.worker.port ?? this.worker;
    this.port.onmessage = ({ data }) => {
      if (data.job) this.#delegate(data.job);
      else if ("progress" in data) this.onProgress(data.progress);
      else this.#settle(data);
    };
    this.worker.onerror = () => {
      if (shared) this.#connect(false); // some refuse it only now
      for (const [id, { message }] of this.#waiting) {
        if (shared) this.port.postMessage(message);
        else this.#settle({ id, error: "The worker stopped." });
      }
    };
  }

  /** `data` is text, a Blob or bytes. Gives bytes. */
  async call(method, data) {
    const isText = typeof data === "string";
    let bytes = isText ? new TextEncoder().encode(data) : data;
    if (data instanceof Blob) bytes = await data.arrayBuffer();
    return new Promise((resolve, reject) => {
      const message = { id: ++this.#count, site: this.site, method, bytes };
      this.#waiting.set(message.id, { resolve, reject, message });
      this.port.postMessage(message);
    });
  }

  #settle({ id, result, error }) {
    const { resolve, reject } = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) reject(new Error(error));
    else resolve(result);
  }

  /** Training has a Python of its own, so that dragging goes on meanwhile. */
  async #delegate(job) {
    clearTimeout(this.#helperTimer);
    this.#hasJob = true;
    this.#helper ??= new Line({ ...this.site, helps: true });
    const result = await this.#helper.call("do", job).catch((error) => {
      console.error(error);
      this.#dismissHelper();
    });
    this.#helperTimer = setTimeout(() => this.#dismissHelper(), HELPER_IDLE_MS);
    this.#finish(result ?? new Uint8Array());
  }

  #finish(result) {
    if (this.#hasJob) this.call("finished", result);
    this.#hasJob = false;
  }

  #dismissHelper() {
    this.#helper?.worker.terminate();
    this.#helper = null;
  }
}
