// How soon the next move of a gesture may be sent. Over a slow network several travel at once,
// and when they queue at a busy server they are sent less often, so that each is fresh.
const FRAME_MS = 15;
const MOST_IN_FLIGHT = 16;
const NOISE_MS = 10;
const BACK_OFF = 7; // times the wait at the server
const LONGEST_REST_MS = 400;

export class Pace {
  #sentAt = 0;
  #spent = 0; // making a frame
  #queued = 0;

  constructor(roundTrip) {
    this.roundTrip = roundTrip;
  }

  sent() {
    return (this.#sentAt = performance.now());
  }

  /** Only a host whose server is shared says what it has `spent`. */
  answered(sentAt, spent) {
    const waited = performance.now() - sentAt - this.roundTrip();
    const queued = spent === undefined ? 0 : Math.max(0, waited - spent - NOISE_MS);
    this.#spent = spent ?? 0;
    this.#queued += (queued - this.#queued) / 8;
  }

  /** In ms, or Infinity if a reply must come first. */
  wait(inFlight) {
    const rest = Math.min(BACK_OFF * this.#queued, LONGEST_REST_MS);
    const gap = inFlight ? Math.max(FRAME_MS, this.#spent, rest) : rest;
    if (inFlight && inFlight > Math.min(this.roundTrip() / gap, MOST_IN_FLIGHT)) return Infinity;
    return this.#sentAt + gap - performance.now();
  }
}
