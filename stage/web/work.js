// The user's work. Replies say what to change, and what it means is not known here.
import * as database from "./database.js";

const MAX_AT_HAND = 300;
// An embedded view always opens as its author made it, and leaves the user's own work alone.
const NOWHERE = { readRecords: async () => ({}), readItem: async () => null, async write() {} };

/** Events: "changed" by another tab, "cleared" by any, and "unkept" when a write has failed. */
export class Work extends EventTarget {
  records = {};
  writing = false;
  written = Promise.resolve();
  failing = false;
  atRisk = false; // something that the user made is not yet stored
  #atHand = new Map(); // items that came to this tab; Undo may want one that no record needs
  #unwritten = {};
  #said = false;
  #closed = false;
  #tabs;
  #store;

  constructor({ embedded, find = () => null }) {
    super();
    this.find = find;
    this.#store = embedded ? NOWHERE : database;
    this.#tabs = new BroadcastChannel(embedded ? `alone ${Math.random()}` : "detection-lab");
  }

  /** Where storage is forbidden the app works on, and the first write says so. */
  async load() {
    const loading = this.#store.readRecords().catch(() => ({}));
    const loaded = loading.then((records) => (this.records = records));
    this.#tabs.onmessage = async ({ data }) => {
      await loaded;
      if (data === "cleared") return this.#close();
      this.#change(data);
      this.dispatchEvent(new Event("changed"));
    };
    await loaded;
  }

  get clearedAt() {
    return this.records.cleared?.at ?? 0;
  }

  async item(key) {
    const own = this.#atHand.get(key) ?? (await this.#store.readItem(key).catch(() => null));
    return own ?? this.find(`item/${key}`);
  }

  keep({ records, attached, precious }) {
    if (this.#closed || !Object.keys(records).length) return;
    for (const [name, bytes] of attached) {
      if (name.startsWith("item/")) this.#atHand.set(name.replace("item/", ""), bytes);
    }
    this.#change(records);
    Object.assign(this.#unwritten, records);
    this.atRisk ||= precious;
    if (precious) this.#said = false; // each new piece of work that cannot be kept is said
    if (!this.writing) this.written = this.#write();
  }

  async clear() {
    this.#closed = true;
    const cleared = { at: Date.now(), needs: [] };
    await database
      .erase()
      .then(() => database.write({ cleared }, new Map()))
      .catch(() => {}); // storage that cannot be used holds nothing
    this.#tabs.postMessage("cleared");
    this.#close();
  }

  #close() {
    this.#closed = true;
    this.atRisk = false;
    this.dispatchEvent(new Event("cleared"));
  }

  #change(changes) {
    for (const [name, record] of Object.entries(changes)) {
      if (record) this.records[name] = record;
      else delete this.records[name];
    }
  }

  async #write() {
    this.writing = true;
    while (Object.keys(this.#unwritten).length && !this.#closed) {
      const changes = this.#unwritten;
      this.#unwritten = {};
      try {
        await this.#store.write(changes, this.#atHand);
      } catch {
        this.#unwritten = { ...changes, ...this.#unwritten }; // for the next try
        if (!this.#said) this.dispatchEvent(new Event("unkept"));
        this.failing = this.#said = true;
        this.writing = false;
        return;
      }
      this.#tabs.postMessage(changes);
    }
    this.writing = this.atRisk = this.failing = this.#said = false;
    for (const key of [...this.#atHand.keys()].slice(0, -MAX_AT_HAND)) this.#atHand.delete(key);
  }
}
