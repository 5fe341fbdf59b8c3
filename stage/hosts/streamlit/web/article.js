// Tells Streamlit the view, so that it redraws the article below. Its charts are megabytes of
// script and work for the server, so that waits until the user has scrolled there and paused.
const PAUSE_MS = 200;
const RETRY_MS = 3000; // also how often they follow something that is running
const SEEN_PX = 60;

export class Article {
  #wanted = { id: null };
  #drawnId = null;
  #timer = 0;

  constructor(send) {
    this.send = send;
  }

  get current() {
    return this.#wanted.id === this.#drawnId;
  }

  follow(stage) {
    this.stage = stage;
    stage.addEventListener("view", () => this.#want(stage.view));
    stage.addEventListener("gesture", () => this.#wait()); // redrawing would make it stutter
    const look = () => this.#timer || stage.session.midGesture || this.#sendIn(0);
    for (const kind of ["scroll", "resize"]) addEventListener(kind, look, true);
  }

  drawn(id) {
    this.#drawnId = id;
  }

  #want({ page, state, running }) {
    const old = this.#wanted;
    const changed = state !== old.state || page !== old.page || running !== old.running;
    if (changed) this.#wanted = { page, state, running, id: Math.random() };
    if (page !== old.page) return this.#sendIn(0);
    if (!this.#timer || (changed && !running)) this.#sendIn(running ? RETRY_MS : PAUSE_MS);
  }

  #wait() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  #sendIn(milliseconds, isRetry = false) {
    this.#wait();
    if (this.current) return;
    this.#timer = setTimeout(() => {
      const seen = this.stage.screen.root.getBoundingClientRect().bottom < innerHeight - SEEN_PX;
      if (this.current || !seen) return this.#wait();
      if (isRetry) this.stage.session.refresh(); // the server may lack one of the view's items
      this.send({ ...this.#wanted, sent: Date.now() });
      this.#sendIn(RETRY_MS, true);
    }, milliseconds);
  }
}
