// Carries a parcel by the first way that works: the socket, HTTP, or Streamlit's own channel.
import { Socket } from "./socket.js";

const MAX_SOCKET_BYTES = 1e6;
const HTTP_PATIENCE_MS = 120_000;
const HTTP_REST_MS = 30_000; // frames pass it over for this long, once only the channel has worked
const LARGE_TRIES = 5;
const TOO_LARGE = "That could not reach the server, which is away or takes nothing so large.";

function post(url, parcel, { long, progress }) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
    request.open("POST", url);
    request.timeout = long ? 0 : HTTP_PATIENCE_MS;
    if (progress)
      request.upload.onprogress = request.onprogress = (e) => progress(e.loaded / e.total);
    request.onloadend = () => {
      // A proxy may answer with a page of its own.
      const ours = request.getResponseHeader("content-type") === "application/x-parcel";
      (ours ? resolve : reject)(request.response);
    };
    request.send(parcel);
  });
}

export class Transport {
  #httpRestsUntil = 0;

  constructor(url, channel) {
    Object.assign(this, { url, channel, socket: new Socket(url.replace("http", "ws")) });
  }

  /** Goes on trying while the server is away. */
  async send(parcel, how) {
    await this.socket.tried;
    const [id, size] = [String(Math.random()), parcel.size ?? parcel.length];
    const light = typeof parcel === "string" && !how.long && size < MAX_SOCKET_BYTES;
    const failed = () => null;
    for (let tries = 1; ; tries++) {
      let reply = light && this.socket.open && (await this.socket.send(parcel).catch(failed));
      const resting = light && tries === 1 && performance.now() < this.#httpRestsUntil;
      if (!reply && !resting) reply = await post(this.url, parcel, how).catch(failed);
      if (!reply && size <= this.channel.maxBytes) {
        reply = await this.channel.send(parcel, id).catch(failed);
        if (reply) this.#httpRestsUntil = performance.now() + HTTP_REST_MS;
      } else if (!reply && tries === LARGE_TRIES) throw new Error(TOO_LARGE);
      if (reply) return reply;
      if (!how.long) how.unreached();
      await new Promise((done) => setTimeout(done, Math.min(250 * tries, 2000)));
    }
  }
}
