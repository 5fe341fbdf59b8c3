// The state (opaque here), the actions that wait their turn, and undo.
const MAX_UNDO = 200;
const REFRESH_MS = 120;

export class Session {
  page = "";
  state = "";
  midGesture = false;
  #queue = [];
  #sent = null;
  #settled = ""; // the state when the last gesture ended
  #past = [];
  #future = [];
  #refreshTimer = 0;
  #prefix = Math.random().toString(36).slice(2);
  #count = 0;

  constructor(send, onFrame) {
    Object.assign(this, { send, onFrame });
  }

  /** A `live` action is one moment of a gesture: a newer one replaces it while it waits. */
  act(action, value = null, { live = false, done = null } = {}) {
    this.midGesture = live;
    const last = this.#queue.at(-1);
    if (last?.live && last.action === action) this.#queue.pop();
    this.#queue.push({ action, value, live, done });
    this.#next();
  }

  undo() {
    this.act("restore", () => this.#swap(this.#past, this.#future));
  }

  redo() {
    this.act("restore", () => this.#swap(this.#future, this.#past));
  }

  get idle() {
    return !this.#sent && !this.#queue.length;
  }

  /** Ask for the same state again, without disturbing a gesture. */
  refresh() {
    if (this.idle && this.state) this.act("refresh", null, { live: this.midGesture });
  }

  #swap(from, to) {
    if (!from.length) return this.state;
    to.push(this.state);
    return from.pop();
  }

  #next() {
    if (this.#sent || !this.#queue.length) return;
    this.#sent = this.#queue.shift();
    const { action, value, live } = this.#sent;
    const id = `${this.#prefix}-${++this.#count}`;
    const resolved = typeof value === "function" ? value() : value;
    this.send({ id, page: this.page, state: this.state, action, value: resolved, live });
  }

  receive(reply) {
    const sent = this.#sent;
    this.#sent = null;
    if (!reply.failed) {
      if (!sent.live) this.#remember(reply, sent.action);
      Object.assign(this, { page: reply.page, state: reply.state });
    }
    // The server can start on the next action while this frame is painted.
    const more = this.#queue.length > 0;
    if (!sent.live) this.#show(reply, sent);
    this.#next();
    if (sent.live) this.#show(reply, sent);
    clearTimeout(this.#refreshTimer);
    if (reply.refresh && !more) this.#refreshTimer = setTimeout(() => this.refresh(), REFRESH_MS);
  }

  #show(reply, sent) {
    sent.done?.();
    this.onFrame(reply, sent);
  }

  #remember(reply, action) {
    if (reply.page !== this.page || action === "open") {
      this.#past = [];
      this.#future = [];
    } else if (reply.undoable && reply.state !== this.#settled) {
      this.#past = [...this.#past.slice(-MAX_UNDO), this.#settled];
      this.#future = [];
    }
    this.#settled = reply.state;
  }
}
