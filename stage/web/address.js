// The address bar: the path names the lesson, and the part after "#" holds its state.
// Safari refuses more than 100 writes in 10 s, so they come out of an allowance.
const MOST_AT_ONCE = 15;
const SPARE_FOR_ENTRIES = 3; // a new entry that came late would make Back skip a view
const MS_FOR_A_WRITE = 700;

// A reload has taken its address before the last write can be made, so that view goes round it.
const PARTING = "detection-lab-parting";

function leaveParting(view) {
  try {
    sessionStorage.setItem(PARTING, JSON.stringify(view));
  } catch {
    return; // storage is forbidden or full
  }
}

function takeParting() {
  try {
    const view = JSON.parse(sessionStorage.getItem(PARTING));
    sessionStorage.removeItem(PARTING);
    return view;
  } catch {
    return null;
  }
}

export class Address {
  #push = history.pushState.bind(history);
  #pending = null;
  #timer = 0;
  #paidUntil = 0;

  constructor(pages, { root, ending = "" }, onWrite) {
    Object.assign(this, { pages, ending, onWrite });
    const parts = location.pathname.replace(/\/$/, "").split("/");
    this.root = root ?? `${(pages.includes(parts.at(-1)) ? parts.slice(0, -1) : parts).join("/")}/`;
    addEventListener("beforeunload", () => {
      if (this.#pending) leaveParting({ ...this.#pending, from: location.href });
      this.flush();
    });
    document.addEventListener("visibilitychange", () => this.flush());
  }

  /** The lesson that a link leads to, or null. */
  pageOf({ origin, pathname }) {
    if (origin !== location.origin || !`${pathname}/`.startsWith(this.root)) return null;
    const page =
      pathname.slice(this.root.length).replace(/\/?(index\.html)?$/, "") || this.pages[0];
    return this.pages.includes(page) ? page : null;
  }

  get page() {
    return this.pageOf(location) ?? this.pages[0];
  }

  urlOf({ page, link }) {
    return `${location.origin}${this.root}${page === this.pages[0] ? "" : page + this.ending}#${link}`;
  }

  /** Page, link and this tab's own state. A view from before the work was cleared is not shown. */
  read(clearedAt) {
    this.#pending = null; // it was meant for the entry that the user has left
    const parting = takeParting();
    if (parting?.from === location.href && parting.page === this.page) {
      return [this.page, parting.link, parting.state];
    }
    const [link, own] = [location.hash.slice(1), history.state?.view];
    if (own?.link !== link) return [this.page, link, ""];
    return own.at < clearedAt ? [this.page, "", ""] : [this.page, link, own.state];
  }

  write({ page, link, state }, asNewEntry) {
    if (asNewEntry && !this.#pending?.asNewEntry) this.flush();
    asNewEntry ||= this.#pending?.asNewEntry;
    this.#pending = { page, link, state, asNewEntry };
    const allowed = MOST_AT_ONCE + (asNewEntry ? SPARE_FOR_ENTRIES : 0);
    const wait = this.#paidUntil - performance.now() - allowed * MS_FOR_A_WRITE;
    clearTimeout(this.#timer);
    if (wait > 0) this.#timer = setTimeout(() => this.flush(), wait);
    else this.flush();
  }

  flush() {
    const view = this.#pending;
    this.#pending = null;
    if (!view) return;
    const [url, { link, state }] = [this.urlOf(view), view];
    if (url === location.href && history.state?.view?.state === state) return;
    this.#paidUntil = Math.max(this.#paidUntil, performance.now()) + MS_FOR_A_WRITE;
    const entry = [{ view: { link, state, at: Date.now() } }, "", url];
    try {
      if (view.asNewEntry || view.page !== this.page) this.#push(...entry);
      else history.replaceState(...entry);
    } catch {
      return; // the address is only a copy: links are built from the state
    }
    this.onWrite();
  }
}
