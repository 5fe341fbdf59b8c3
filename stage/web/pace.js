// How soon the next move of a gesture may be sent. Over a slow network several travel at once,
// and a busy server asks for a rest between them, so that each is fresh.

const FRAME_MS = 15;
const MOST_IN_FLIGHT = 16;

export class Pace {
  #sentAt = 0;
  #spent = 0; // making a frame
  #rest = 0;

  constructor(roundTrip) {
    this.roundTrip = roundTrip;
  }

  sent() {
    return (this.#sentAt = performance.now());
  }

  /** Only a host whose server is shared says these. */
  answered({ spent = 0, rest = 0 }) {
    this.#spent = spent;
    this.#rest = rest > FRAME_MS ? rest : 0;
  }

  /** In ms, or Infinity if a reply must come first. */
  wait(inFlight) {
    const gap = inFlight ? Math.max(FRAME_MS, this.#spent, this.#rest) : this.#rest;
    if (inFlight && inFlight > Math.min(this.roundTrip() / gap, MOST_IN_FLIGHT)) return Infinity;
    return this.#sentAt + gap - performance.now();
  }
}
