// Joins the parts, and keeps Streamlit's page in step with the stage.
import { Address } from "./address.js";
import { Below } from "./below.js";
import { listenToControls } from "./controls.js";
import { listenToKeys } from "./keyboard.js";
import { Memory } from "./memory.js";
import { heldPictures } from "./pictures.js";
import { Player } from "./player.js";
import { Pointer } from "./pointer.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";
import { Transport } from "./transport.js";

class Stage {
  #streamlit = null;
  #hostPage = ""; // the page that Streamlit shows
  #switching = false; // the stage changed lesson, and Streamlit has yet to follow
  #last = null;
  #inboxId = "";

  constructor(pages) {
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLES }));
    this.address = new Address(pages);
    this.memory = new Memory();
    this.session = new Session(
      (request) => this.#send(request),
      (reply, sent) => this.#show(reply, sent),
    );
    this.screen = new Screen(() => this.session.refresh());
    this.transport = new Transport(
      this.address.socketUrl,
      (text) => this.#streamlit.setStateValue("request", text),
      (reply) => this.session.receive(reply),
    );
    this.below = new Below(this.screen.root, (commit) =>
      this.#streamlit.setStateValue("commit", commit),
    );
    this.player = new Player(this.screen.root, this.session);
    this.pointer = new Pointer(this.screen, this.session);
    listenToKeys(this.screen, this.session);
    listenToControls(this.screen.root, this.session, {
      undo: () => this.session.undo(),
      redo: () => this.session.redo(),
      undoRoute: () => {
        this.memory.undoRoute();
        this.session.act("refresh");
      },
      copy: () => this.#copyLink(),
      files: () => this.below.showFiles(),
      go: (page) => this.session.act("open", this.memory.opening(page)),
    });
    addEventListener("popstate", () => this.#followHistory());
  }

  /** Streamlit calls this whenever its page or its data changes. */
  mount(streamlit) {
    const { data, parentElement } = streamlit;
    this.#streamlit = streamlit;
    if (this.screen.root.parentNode !== parentElement) parentElement.append(this.screen.root);
    if (data.page !== this.#hostPage) {
      this.#hostPage = data.page;
      this.session.page ||= data.page;
      if (this.#switching) this.#syncPage(false);
      else this.#open(data.page);
    }
    this.below.drawn(data.drawnBelow);
    if (data.reply) this.transport.receive(data.reply);
    if (data.inbox && data.inbox.id !== this.#inboxId) this.#take(data.inbox);
  }

  #open(page) {
    const asked = this.address.read();
    const linked = asked.link && asked.page === page;
    this.session.act("open", linked ? asked : this.memory.opening(page));
  }

  #followHistory() {
    const { page, link } = this.address.read();
    const isAnchor = link && document.getElementById(link);
    if (isAnchor) this.#syncPage(false);
    else if (page === this.#hostPage) this.#open(page); // else Streamlit changes page first
  }

  #take({ id, action, value, notice, route }) {
    this.#inboxId = id;
    if (route) this.memory.route = route;
    this.session.act(action, value, { done: () => setTimeout(() => this.screen.tell(notice)) });
    this.screen.root.scrollIntoView({ block: "end" });
  }

  #send(request) {
    const route = request.live ? "" : this.memory.route;
    this.sentRoom = this.screen.room;
    this.transport.send({ ...request, route, room: this.sentRoom, have: heldPictures() });
  }

  #show(reply, sent) {
    if (reply.notice || !(sent.action === "refresh" || sent.live)) this.screen.tell(reply.notice);
    if (reply.failed) {
      if (!this.#last && sent.action !== "reset") this.session.act("reset");
      return;
    }
    this.screen.paint(reply);
    this.player.label();
    if (sent.live) return this.below.wait();
    const newPage = reply.page !== this.#last?.page;
    this.#last = reply;
    document.documentElement.classList.toggle("lab-lecture", reply.lecture);
    if (sent.action === "route") this.memory.route = reply.route;
    this.memory.keep(reply, sent.action === "open" || (newPage && !reply.ownScene));
    if (!reply.refresh) this.screen.announce();
    this.#syncPage(reply.jump && !newPage, newPage);
    if (this.sentRoom !== this.screen.room) queueMicrotask(() => this.session.refresh());
  }

  #syncPage(asNewEntry, newPage = true) {
    const { page, state, revision } = this.#last;
    if (page !== this.#hostPage) {
      // A late reply from the page that the user has just left must not pull them back.
      if (!newPage) return;
      this.#switching = true;
      return this.#streamlit.setTriggerValue("go", page);
    }
    this.#switching = false;
    const atOnce = asNewEntry || newPage || this.#last.refresh;
    this.below.follow({ page, state, revision, route: this.memory.route }, atOnce);
    this.address.write(this.#last, asNewEntry);
  }

  async #copyLink() {
    try {
      await navigator.clipboard.writeText(location.href);
      this.screen.tell(`Link copied. ${this.#last.linkLacks}`);
    } catch {
      // Browsers keep the clipboard from plain http, as on a classroom's network.
      this.screen.tell(`Copy the link from the address bar. ${this.#last.linkLacks}`);
    }
  }
}

export default function (streamlit) {
  // One stage for the tab, however often Streamlit loads this module.
  globalThis.detectionLab ??= new Stage(streamlit.data.pages);
  globalThis.detectionLab.mount(streamlit);
}
