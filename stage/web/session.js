// The state (opaque here), and the actions that wait their turn.
import { Pace } from "./pace.js";
import { Trails } from "./undo.js";

const TICK_MS = 120;
const SLOWEST_TICK_MS = 500;
const CROWDED_TICK_MS = 1000;
const PATIENCE_MS = 1000; // then a slow frame gives way to what the user has done since

const isSameGesture = (a, b) => a.action === b.action && a.label === b.label;

export class Session {
  state = "";
  midGesture = false;
  onInterruption = null; // ends the gesture in hand, before Back or Undo changes what it acts on
  #queue = [];
  #inFlight = []; // more than one only if all are moves of one gesture
  #trails = new Trails();
  #timer = 0;
  #tickTimer = 0;
  #tickMs = TICK_MS;
  #unpainted = false; // the state is ahead of the screen

  constructor(page, send, onFrame, { roundTrip = () => 0, hurry = () => {} }) {
    Object.assign(this, { page, send, onFrame, hurry, pace: new Pace(roundTrip) });
  }

  /** Act on the lesson now on screen. If that has gone by its turn, the action is dropped. */
  act(action, values = [], options = {}) {
    return this.go(action, values, { ...options, page: this.page });
  }

  /**
   * Act on whatever is on screen by then. Gives the reply, once that is painted.
   * A `live` action is one moment of a gesture: a newer one replaces it while it waits.
   * One that is `aside` changes nothing, so the next need not wait for it.
   */
  go(action, values = [], options = {}) {
    if (!options.live && action !== "refresh") this.endGesture();
    this.midGesture = Boolean(options.live);
    return new Promise((done) => {
      const [turn, last] = [{ ...options, action, values, done }, this.#queue.at(-1)];
      if (last?.live && isSameGesture(last, turn)) this.#queue.pop();
      this.#queue.push(turn);
      this.#next();
    });
  }

  endGesture() {
    const end = this.onInterruption;
    this.onInterruption = null;
    end?.();
  }

  undo() {
    return this.#restore("past");
  }

  redo() {
    return this.#restore("future");
  }

  get idle() {
    return !this.#inFlight.length && !this.#queue.length;
  }

  /** The actions that have no answer yet, each with its `values`. */
  get unanswered() {
    return [...this.#inFlight, ...this.#queue];
  }

  /** Ask for the same state again, without disturbing a gesture. */
  refresh() {
    if (this.idle && this.state) this.go("refresh", [], { live: this.midGesture });
  }

  #restore(from) {
    return this.act("restore", () => {
      const state = this.#trails.take(this.page, from);
      return state && [state];
    });
  }

  /** A move says where things are, and not how far they went, so it need not wait for the last. */
  #wait(turn) {
    const follows = this.#inFlight.every((each) => each.live && isSameGesture(each, turn));
    if (turn.live && follows) return this.pace.wait(this.#inFlight.length);
    return this.#inFlight.length ? Infinity : 0;
  }

  #hurryIfOutdated() {
    const [oldest, newest] = [this.#inFlight[0], this.#queue.at(-1)];
    // Letting go repeats the last move, whose frame is then still wanted.
    const repeats = isSameGesture(oldest, newest) && `${oldest.values}` === `${newest.values}`;
    if (repeats) return;
    const wait = this.#unpainted ? 0 : oldest.sentAt + PATIENCE_MS - performance.now();
    this.#timer = setTimeout(this.hurry, wait);
  }

  #next() {
    clearTimeout(this.#timer);
    while (this.#queue.length) {
      const wait = this.#wait(this.#queue[0]);
      if (wait === Infinity) return this.#hurryIfOutdated();
      if (wait > 1) return (this.#timer = setTimeout(() => this.#next(), wait));
      this.#start(this.#queue.shift());
    }
  }

  #start(turn) {
    const stale = turn.page && turn.page !== this.page;
    const values = !stale && (typeof turn.values === "function" ? turn.values() : turn.values);
    if (!values) return turn.done({});
    const { action, label, live } = turn;
    const request = { page: this.page, state: this.state, action, arguments: values, label, live };
    if (turn.aside) return this.send(request, turn).then(turn.done);
    turn.sentAt = live ? this.pace.sent() : performance.now();
    this.#inFlight.push(turn);
    this.send(request, turn).then((reply) => this.#receive(reply, turn));
  }

  #receive(reply, turn) {
    // If a later move has been answered first, this one is no longer in flight.
    const overtaken = !this.#inFlight.splice(0, this.#inFlight.indexOf(turn) + 1).length;
    if (overtaken || reply.skipped) {
      turn.done({});
      return this.#next();
    }
    if (turn.live && !reply.hurried) this.pace.answered(reply);
    if (!reply.refused) this.#adopt(reply, turn);
    if (turn.live) this.#next(); // the server can start on it while this frame is painted
    try {
      turn.beforePaint?.();
      if (!reply.hurried) this.onFrame(reply, turn);
      turn.afterPaint?.();
    } finally {
      turn.done(reply);
      this.#next();
      if (this.#unpainted && turn.action !== "refresh") this.refresh();
    }
  }

  #adopt(reply, turn) {
    if (!turn.live) this.#trails.settle(reply);
    // While a run waits its turn, asking often would only slow the server.
    const still = turn.action === "refresh" && reply.state === this.state;
    this.#tickMs = still ? Math.min(1.25 * this.#tickMs, SLOWEST_TICK_MS) : TICK_MS;
    Object.assign(this, { page: reply.page, state: reply.state });
    this.#unpainted = Boolean(reply.hurried);
    clearInterval(this.#tickTimer);
    const tickMs = Math.max(this.#tickMs, Math.min(10 * (reply.rest ?? 0), CROWDED_TICK_MS));
    if (reply.running) this.#tickTimer = setInterval(() => this.refresh(), tickMs);
  }
}
