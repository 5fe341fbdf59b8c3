// Carries one request at a time: over the socket, or through Streamlit when that is down.
const FIRST_CONNECTION_MS = 1200;
const PATIENCE_MS = 8000;
const SLOW_PATIENCE_MS = 2500;

export class Transport {
  #socket = null;
  #pending = null;
  #timer = 0;
  #retryMs = 250;
  #connecting = true;

  constructor(url, sendSlowly, onReply) {
    Object.assign(this, { url, sendSlowly, onReply });
    this.#connect();
  }

  send(request) {
    this.#pending = request;
    this.#transmit();
  }

  receive(text) {
    const reply = JSON.parse(text);
    if (reply.id !== this.#pending?.id) return; // both paths may answer one request
    clearTimeout(this.#timer);
    this.#pending = null;
    this.onReply(reply);
  }

  #transmit() {
    clearTimeout(this.#timer);
    if (!this.#pending) return;
    const text = JSON.stringify(this.#pending);
    let wait = SLOW_PATIENCE_MS;
    if (this.#socket) {
      this.#socket.send(text);
      wait = PATIENCE_MS;
    } else if (this.#connecting) wait = FIRST_CONNECTION_MS;
    else this.sendSlowly(text);
    this.#timer = setTimeout(() => this.#giveUpOn(this.#socket), wait);
  }

  #giveUpOn(socket) {
    socket?.close();
    this.#socket = null;
    this.#connecting = false;
    this.#transmit();
  }

  #connect() {
    const socket = new WebSocket(this.url);
    socket.onmessage = ({ data }) => {
      if (data !== "ready") return this.receive(data);
      this.#socket = socket;
      this.#retryMs = 250;
      this.#transmit();
    };
    socket.onclose = () => {
      if (this.#socket === socket || this.#connecting) this.#giveUpOn(null);
      setTimeout(() => this.#connect(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, 4000);
    };
  }
}
