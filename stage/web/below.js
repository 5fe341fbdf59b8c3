// Tells Streamlit the state once the user pauses, so that it redraws the charts and downloads.
const PAUSE_MS = 200;
const UNSEEN_PAUSE_MS = 1500; // charts that nobody is looking at can wait for a longer pause
const RETRY_MS = 3000;

export class Below {
  #wanted = { id: null };
  #text = "";
  #drawnId = null;
  #timer = 0;
  #lazy = false;

  constructor(root, send) {
    Object.assign(this, { root, send });
    addEventListener("scroll", () => this.#lazy && this.#timer && this.#sendIn(0), true);
  }

  follow(commit, atOnce) {
    const text = JSON.stringify(commit);
    const changed = text !== this.#text;
    if (changed) this.#wanted = { ...commit, id: Math.random() };
    this.#text = text;
    this.#mark();
    if (!changed && this.#timer) return;
    const unseen = this.root.getBoundingClientRect().bottom > innerHeight - 60;
    this.#sendIn(atOnce ? 0 : unseen ? UNSEEN_PAUSE_MS : PAUSE_MS);
    this.#lazy = unseen;
  }

  /** A gesture is under way, and redrawing charts would make it stutter. */
  wait() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  drawn(id) {
    this.#drawnId = id;
    this.#mark();
  }

  showFiles() {
    const files = document.querySelector(".st-key-files");
    files?.scrollIntoView({ block: "center" });
    files?.querySelector("button")?.focus({ preventScroll: true });
  }

  /** While the stage is ahead, the downloads hold an older state, so the style sheet blocks them. */
  #mark() {
    this.root.toggleAttribute("data-ahead", this.#wanted.id !== this.#drawnId);
  }

  #sendIn(milliseconds) {
    this.wait();
    this.#lazy = false;
    if (this.#wanted.id === this.#drawnId) return;
    this.#timer = setTimeout(() => {
      if (this.#wanted.id !== this.#drawnId) this.send(this.#wanted);
      this.#sendIn(RETRY_MS); // in case the server was away
    }, milliseconds);
  }
}
