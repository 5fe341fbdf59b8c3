// The charts and code below the stage. They share its Python, so they wait for a pause and a reader.
import { patch } from "../stage/dom.js";
import { unpack } from "../stage/parcels.js";
import { Terms } from "../stage/terms.js";

const PAUSE_MS = 200;
const RUNNING_MS = 3000;

export class Article {
  #drawn = "";
  #page = "";
  #timer = 0;
  #seen = false;

  constructor(stage, call) {
    Object.assign(this, { stage, call });
    const below = document.querySelector("#below");
    this.terms = new Terms(below);
    stage.addEventListener("view", () => this.#drawSoon());
    stage.addEventListener("gesture", () => this.#wait());
    const watch = (entries) => {
      this.#seen = entries.at(-1).isIntersecting;
      this.#drawSoon();
    };
    new IntersectionObserver(watch, { rootMargin: "0px 0px -40px" }).observe(below);
    below.onclick = ({ target }) => target.matches("[data-copy]") && copy(target);
  }

  get current() {
    return this.#drawn === this.#wanted;
  }

  get #wanted() {
    const { page, state, running } = this.stage.view ?? {};
    return JSON.stringify([page, state, running]);
  }

  #wait() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  #drawSoon() {
    const { view } = this.stage;
    if (view && view.page !== this.#page) this.#show(view.page, { exhibits: [], listings: [] });
    if (!view || !this.#seen || this.current || (view.running && this.#timer)) return;
    this.#wait();
    this.#timer = setTimeout(() => this.#draw(), view.running ? RUNNING_MS : PAUSE_MS);
  }

  async #draw() {
    this.#wait();
    const [wanted, { page, state }] = [this.#wanted, this.stage.view];
    const reply = unpack(await this.call("article", JSON.stringify([page, state])));
    if (reply.need || page !== this.stage.view.page) return;
    this.#show(page, reply);
    this.#drawn = wanted;
  }

  #show(page, cards) {
    for (const name of ["exhibits", "listings"]) patch(document.getElementById(name), cards[name]);
    this.terms.meanings = this.stage.screen.terms.meanings;
    this.#page = page;
    this.#drawn = "";
  }
}

async function copy(button) {
  const code = button.nextElementSibling;
  getSelection().selectAllChildren(code); // all that can be done over plain http
  await navigator.clipboard?.writeText(code.textContent);
}
