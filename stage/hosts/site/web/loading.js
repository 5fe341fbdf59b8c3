// Until Python is ready: the lesson's first frame, which was made at build time, and a progress bar.
const NARROW = matchMedia("(max-width: 900px)");
const FAILED =
  "Python could not be loaded, or has stopped. Check your connection, and reload the page.";

export class Loading {
  #element = document.querySelector("#loading");
  #wanted = null;

  constructor(stage, lab) {
    Object.assign(this, { stage, lab });
    stage.screen.root.inert = true;
    // The frame is the lesson's own, and not the one that the link will show.
    stage.screen.root.classList.toggle("stand-in", Boolean(location.hash));
    this.progress(0);
    stage.addEventListener("view", () => this.#end(), { once: true });
    stage.addEventListener(
      "leaving",
      ({ detail }) => stage.view || this.preview(detail).catch(() => {}),
    );
  }

  async preview(page) {
    this.#wanted = page;
    const response = await fetch(
      `${this.lab}first/${page}-${NARROW.matches ? "narrow" : "wide"}.json`,
    );
    const reply = await response.json();
    if (page === this.#wanted) await this.stage.preview(reply);
  }

  progress(share) {
    if (this.stage.view || this.#element.classList.contains("failed")) return;
    const [words, bar] = this.#element.children;
    const doing = share < 1 ? "Fetching Python" : "Starting Python";
    const text = `${doing}, ${location.hash ? "to open this view" : "so that you can drag"}…`;
    if (words.textContent !== text) words.textContent = text;
    if (share < 1) bar.value = share;
    else bar.removeAttribute("value");
    this.#element.hidden = false;
  }

  /** Nothing more can be answered, so this never settles. */
  fail(error) {
    console.error(error);
    this.stage.screen.root.inert = true;
    this.#element.classList.add("failed");
    this.#element.firstChild.textContent = FAILED;
    this.#element.hidden = false;
    return new Promise(() => {});
  }

  #end() {
    this.#element.hidden = true;
    this.stage.screen.root.inert = false;
    this.stage.screen.root.classList.remove("stand-in");
  }
}
