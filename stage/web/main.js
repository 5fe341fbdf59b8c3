// Joins the parts. A host calls `mount`, and is all that knows how a request travels.
import { Address } from "./address.js";
import { Camera } from "./camera.js";
import { listenToControls } from "./controls.js";
import { Dialog } from "./dialog.js";
import { exchange } from "./exchange.js";
import { Files, forgetOldWork } from "./files.js";
import { listenToKeys } from "./keyboard.js";
import { onLeavingFullScreen, showLecture } from "./lecture.js";
import { Player } from "./player.js";
import { Pointer } from "./pointer.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";
import { keepSprites } from "./sprites.js";
import { Work } from "./work.js";

const UNKEPT =
  "This browser cannot keep your work: its storage is full or forbidden. " +
  "It will go when this tab does, so use Save, under Files.";
const UNREACHED = "Waiting for the server…";
const WORKING = "Working it out…";
const SLOW_MS = 700;

/**
 * `send(parcel, {long, progress, unreached})` gives a promise of the reply's bytes.
 * A host may give its `root` path and each address's `ending`, a way to `find(source)` a sprite
 * or item that no reply carries, and whether the stage is `embedded` in another page. One with
 * a network may give its `roundTrip()` in ms, and a way to `hurry()` the frame that is being made.
 * The stage's events: "gesture" on each move, "view" when one ends, "painted", "address", and
 * "leaving" for another lesson.
 */
export function mount(element, send, pages, host = {}) {
  const stage = new Stage(send, pages, host);
  element.append(stage.screen.root);
  return stage;
}

class Stage extends EventTarget {
  view = null; // the last reply that ended an action
  #send;
  #loaded;
  #tab = Math.random().toString(36).slice(2);
  #opening = 0; // how many changes of address are still to be answered
  #gestureNotice = "";

  constructor(send, pages, host) {
    super();
    this.#send = send;
    this.embedded = host.embedded;
    this.work = new Work(host);
    this.#loaded = this.work.load();
    this.address = new Address(pages, host, () => this.dispatchEvent(new Event("address")));
    const session = (this.session = new Session(
      this.address.page,
      (request, turn) => this.#ask(request, turn),
      (reply, turn) => this.#show(reply, turn),
      host,
    ));
    const screen = (this.screen = new Screen(() => session.refresh(), host.embedded));
    const dialog = (this.dialog = new Dialog(screen.parts.dialog, session, screen.notice));
    const files = new Files(screen, session);
    const camera = new Camera(screen.root, files);
    const film = (many) => () => {
      dialog.close();
      camera.open(many);
    };
    this.player = new Player(screen.root, session);
    new Pointer(screen, session);
    const step = (way) => async () => {
      if (!("notice" in (await session[way]())))
        screen.notice.tell(`Nothing to ${way} in this lesson.`);
    };
    const steps = { undo: step("undo"), redo: step("redo") };
    listenToKeys(screen, session, dialog, steps);
    listenToControls(screen.root, session, {
      ...steps,
      copy: () => this.#copyLink(),
      pick: files.pick,
      pickFolder: files.pickFolder,
      camera: film(false),
      cameraMany: film(true),
      below: () => screen.find(".end").scrollIntoView({ behavior: "smooth" }),
      give: (...request) => files.give(...request),
      open: (name) => dialog.open(name),
      close: () => dialog.close(),
      clear: () => this.work.clear(),
    });
    onLeavingFullScreen(() => session.go("set_lecture", [false]));
    this.#listenToWork();
    this.#listenToNavigation();
    this.#loaded
      .then(() => this.#openAddress())
      .then(() => host.embedded || files.takeOldRoute(this.work));
  }

  /** Show a frame that was made beforehand, unless a real one has come. */
  async preview(reply) {
    await keepSprites(reply, this.work);
    if (!this.view) this.#paint(reply);
  }

  #paint(reply) {
    const { root } = this.screen;
    const isAnother = root.dataset.page && root.dataset.page !== reply.page;
    this.screen.paint(reply);
    if (isAnother && !this.embedded) root.scrollIntoView();
    this.dispatchEvent(new Event("painted"));
  }

  #listenToWork() {
    const { work, screen } = this;
    work.addEventListener("changed", () => this.session.refresh());
    work.addEventListener("unkept", () => {
      setTimeout(() => screen.notice.tell(`${UNKEPT} ${screen.notice.text.replace(UNKEPT, "")}`));
    });
    work.addEventListener("cleared", () => {
      forgetOldWork();
      location.replace(this.address.root);
    });
    addEventListener(
      "beforeunload",
      (event) => work.atRisk && !work.writing && event.preventDefault(),
    );
  }

  /** The stage is the one router: it follows the history, and any link to a lesson. */
  #listenToNavigation() {
    addEventListener("popstate", (event) => event.isTrusted && this.#openAddress());
    const follow = (event) => {
      const link = event.target.closest?.("a[href]");
      const page = link && !(this.embedded && link.target) && this.address.pageOf(link);
      if (!page || event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (this.screen.root.contains(link) || "lesson" in link.dataset) event.preventDefault();
      this.dispatchEvent(new CustomEvent("leaving", { detail: page }));
      this.#arrive(page, this.session.go("visit", [page]));
    };
    addEventListener("click", follow, true);
  }

  async #openAddress() {
    const asked = this.address.read(this.work.clearedAt);
    this.#opening++;
    const beforePaint = () => this.#opening--;
    await this.#arrive(asked[0], this.session.go("open_address", asked, { beforePaint }));
  }

  /** A lesson whose last state cannot be shown must still open. */
  async #arrive(page, answer) {
    this.dialog.close();
    if ((await answer).refused) await this.session.go("start_afresh", [page], { quiet: true });
  }

  async #ask(request, { files, long, progress, dialog = this.dialog.name }) {
    const { notice, room } = this.screen;
    this.sentRoom = room;
    const unreached = () => notice.busy(UNREACHED);
    const watched = this.view && !long && !(request.action === "refresh" && this.view.running);
    const slow = () => watched && notice.text !== UNREACHED && notice.busy(WORKING);
    const timer = setTimeout(slow, SLOW_MS);
    try {
      await this.#loaded;
      const whole = { ...request, room, dialog, tab: this.#tab, unkept: this.work.failing };
      return await exchange(this.#send, this.work, whole, { files, long, progress, unreached });
    } catch (error) {
      return { refused: true, notice: error.message };
    } finally {
      clearTimeout(timer);
      if ([UNREACHED, WORKING].includes(notice.text)) notice.tell("");
    }
  }

  #show(reply, turn) {
    const notice = reply.notice || this.#gestureNotice;
    this.#gestureNotice = turn.live ? notice : "";
    const unasked = turn.live || turn.quiet || (turn.action === "refresh" && !turn.dialog);
    if (notice || !unasked) this.screen.notice.tell(notice);
    if (reply.refused) {
      // The control still shows what was refused.
      if (!unasked && this.view) this.screen.paint(this.view);
      return;
    }
    if (!turn.live && !this.embedded) showLecture(reply.lecture);
    this.#paint(reply);
    this.player.label();
    if (turn.live) return this.dispatchEvent(new Event("gesture"));
    this.view = reply;
    if (reply.opens) this.dialog.show(reply.opens);
    else if (reply.lecture && this.dialog.name === "route") this.dialog.close();
    if (!reply.running) this.screen.announce();
    if (!this.#opening && !this.embedded) this.address.write(reply, reply.jump);
    this.dispatchEvent(new Event("view"));
    if (this.sentRoom !== this.screen.room) queueMicrotask(() => this.session.refresh());
  }

  async #copyLink() {
    if (!this.session.idle) await this.session.go("refresh");
    const { notice } = this.screen;
    this.address.flush();
    try {
      await navigator.clipboard.writeText(this.address.urlOf(this.view));
      notice.tell(`Link copied. ${this.view.linkLacks}`);
    } catch {
      // Browsers keep the clipboard from plain http, as on a classroom's network.
      notice.tell(`Copy the link from the address bar. ${this.view.linkLacks}`);
    }
  }
}
