// The quickest way for a parcel: a WebSocket that reconnects. Replies come in the order of requests.
const FIRST_CONNECTION_MS = 1000;
const PING_MS = 1000;
const SILENCE_MS = 8000; // a slow frame is no reason to give up, so long as pings are answered
const PINGS_KEPT = 20;

export class Socket {
  #socket = null;
  #pending = [];
  #retryMs = 250;
  #pingedAt = 0; // 0 once it is answered
  #pings = [];

  constructor(url) {
    this.url = url;
    this.tried = new Promise((done) => {
      this.#connect(done);
      setTimeout(done, FIRST_CONNECTION_MS);
    });
    setInterval(() => this.#pending.length && this.#ping(), PING_MS);
  }

  get open() {
    return Boolean(this.#socket);
  }

  /** Of the network alone, in ms: the least of the last few. */
  get roundTrip() {
    return this.open && this.#pings.length ? Math.min(...this.#pings) : 0;
  }

  send(text) {
    return new Promise((resolve, reject) => {
      this.#pending.push({ resolve, reject });
      this.#socket.send(text);
    });
  }

  hurry() {
    if (this.#pending.length) this.#socket.send("hurry");
  }

  #ping() {
    if (!this.#pingedAt) {
      this.#pingedAt = performance.now();
      this.#socket.send("ping");
    } else if (performance.now() - this.#pingedAt > SILENCE_MS) this.#drop(this.#socket);
  }

  #pong() {
    this.#pings = [...this.#pings.slice(1 - PINGS_KEPT), performance.now() - this.#pingedAt];
    this.#pingedAt = 0;
    // The first few come while the page is loading, which slows them.
    if (this.#pings.length < PINGS_KEPT / 2) setTimeout(() => this.open && this.#ping(), 200);
  }

  #drop(socket) {
    if (socket !== this.#socket) return;
    socket.close();
    this.#socket = null;
    for (const { reject } of this.#pending.splice(0)) reject();
  }

  #connect(tried = () => {}) {
    const socket = Object.assign(new WebSocket(this.url), { binaryType: "arraybuffer" });
    socket.onmessage = ({ data }) => {
      if (data === "ready") {
        [this.#socket, this.#retryMs, this.#pingedAt, this.#pings] = [socket, 250, 0, []];
        this.#ping();
        tried();
      } else if (socket !== this.#socket) return;
      else if (data === "pong") this.#pong();
      else this.#pending.shift().resolve(data);
    };
    socket.onclose = () => {
      this.#drop(socket);
      tried();
      setTimeout(() => this.#connect(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, 4000);
    };
  }
}
