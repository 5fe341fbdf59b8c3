// The address bar: the path names the lesson, and the part after "#" holds its state.
export class Address {
  constructor(pages) {
    this.pages = pages;
  }

  #split() {
    const parts = location.pathname.replace(/\/$/, "").split("/");
    const page = this.pages.includes(parts.at(-1)) ? parts.pop() : this.pages[0];
    return { page, root: parts.join("/") };
  }

  get page() {
    return this.#split().page;
  }

  get socketUrl() {
    return `${location.protocol.replace("http", "ws")}//${location.host}${this.#split().root}/live`;
  }

  /** What the address asks for. This tab's own history also knows the upload a link lacks. */
  read() {
    const link = location.hash.slice(1);
    const own = history.state?.lab;
    return { page: this.page, link, state: own?.link === link ? own.state : "" };
  }

  write({ page, link, state }, asNewEntry) {
    if (page !== this.page) return;
    if (location.hash === `#${link}` && history.state?.lab?.state === state) return;
    const entry = [{ ...history.state, lab: { link, state } }, "", `#${link}`];
    if (asNewEntry) history.pushState(...entry);
    else history.replaceState(...entry);
  }
}
