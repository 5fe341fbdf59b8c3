// The stage's fixed skeleton, and painting a reply into it.
import { override, patch } from "./dom.js";
import { isLecturing } from "./lecture.js";
import { Notice } from "./notice.js";
import { Terms } from "./terms.js";

const BASE_FONT_PX = 15;
const UPRIGHT = matchMedia("(orientation: portrait)");
const SKELETON = `
  <div class="head" data-part="head"></div>
  <div class="room">
    <div class="picture">
      <svg data-part="picture" aria-hidden="true"></svg>
      <div data-part="clouds"></div>
      <svg data-part="marks" aria-hidden="true"></svg>
      <svg data-part="grips" class="grips" role="group" aria-label="Boxes on the picture"></svg>
      <svg class="handles" aria-hidden="true"></svg>
      <div class="tip" hidden></div>
    </div>
    <div data-part="exhibit"></div>
  </div>
  <div class="legend" data-part="legend"></div>
  <section class="panel" data-part="panel" aria-label="Readouts" tabindex="0"></section>
  <div class="controls" data-part="controls"></div>
  <div class="tools" data-part="tools"></div>
  <div class="dialog" data-part="dialog" popover role="dialog" tabindex="-1"
    aria-labelledby="lab-dialog-title"></div>
  <p class="notice" role="alert" popover="manual"></p>
  <p class="meaning" id="lab-meaning" role="tooltip" popover="manual"></p>
  <input type="file" multiple hidden aria-label="Open your own files">
  <p class="announcer" role="status"></p>
  <div class="end"></div>`;

export class Screen {
  size = [1, 1];
  scale = 1;
  draws = ""; // the layer that a new box joins
  room = [720, 450];
  local = null; // {name, xyxy}: the box under the pointer, ahead of the server

  constructor(onResize, embedded) {
    this.narrow = matchMedia(`(max-width: ${embedded ? 560 : 900}px)`);
    this.root = Object.assign(document.createElement("div"), { className: "lab" });
    this.root.innerHTML = SKELETON;
    this.picture = this.find(".picture");
    this.notice = new Notice(this.find(".notice"), this.find(".room"));
    this.terms = new Terms(this.root);
    const parts = [...this.root.querySelectorAll("[data-part]")];
    this.parts = Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
    this.narrow.onchange = UPRIGHT.onchange = () => this.#stack();
    this.#stack();
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width || !contentRect.height) return;
      const unit = parseFloat(getComputedStyle(this.picture).fontSize) / BASE_FONT_PX;
      this.room = [contentRect.width / unit, contentRect.height / unit];
      onResize();
    }).observe(this.find(".room"));
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  get boxes() {
    return [...this.parts.grips.querySelectorAll("[data-box]")];
  }

  get selected() {
    return this.parts.grips.querySelector("[data-selected]");
  }

  cornersOf(box) {
    if (this.local?.name === box.dataset.box) return this.local.xyxy;
    return box.dataset.xyxy.split(",").map(Number);
  }

  paint(reply) {
    const focused = document.activeElement?.dataset?.box;
    if (reply.parts.head) this.#stack();
    if (reply.scale !== this.scale || String(reply.size) !== String(this.size)) this.#fit(reply);
    this.draws = reply.draws;
    if (reply.meanings) this.terms.meanings = reply.meanings;
    for (const [name, nodes] of Object.entries(reply.parts)) patch(this.parts[name], nodes);
    // Elements are reused in order, so the focused one may now stand for another box.
    if (focused && document.activeElement?.dataset?.box !== focused) {
      const same = this.boxes.find((box) => box.dataset.box === focused);
      (same ?? this.parts.panel).focus({ preventScroll: true });
    }
    this.follow();
    this.root.dataset.page = reply.page;
  }

  /** A projector at 150% is as narrow as a tablet, but it lies on its side and cannot scroll. */
  #stack() {
    this.root.classList.toggle("stacked", isLecturing() ? UPRIGHT.matches : this.narrow.matches);
  }

  #fit({ size, scale }) {
    Object.assign(this, { size, scale });
    this.root.style.setProperty("--aspect", size[0] / size[1]);
    const viewBox = `0 0 ${size[0] * scale} ${size[1] * scale}`;
    for (const svg of this.picture.querySelectorAll(":scope > svg"))
      svg.setAttribute("viewBox", viewBox);
  }

  #frameOf(xyxy) {
    const [x, y, x2, y2] = xyxy.map((value) => value * this.scale);
    return { x, y, width: x2 - x, height: y2 - y };
  }

  /** Move the held box and its handles now, without waiting for the server. */
  follow() {
    const { name, xyxy } = this.local ?? {};
    if (name) {
      for (const part of this.picture.querySelectorAll(`[data-follows="${name}"]`)) {
        override(part, this.#frameOf(xyxy));
      }
    }
    const { selected } = this;
    const corners = xyxy ?? (selected && this.cornersOf(selected));
    const nodes = [];
    if (corners) {
      const frame = this.#frameOf(corners);
      if (this.local && !name) nodes.push(["rect", { ...frame, class: "ghost" }]);
      for (const cx of [frame.x, frame.x + frame.width]) {
        for (const cy of [frame.y, frame.y + frame.height])
          nodes.push(["circle", { cx, cy, r: 5 }]);
      }
    }
    patch(this.find(".handles"), nodes);
  }

  /** Read the numbers out once a gesture has ended, not sixty times a second. */
  announce() {
    const spoken = [...this.parts.panel.querySelectorAll(".spoken")];
    const words = (part) => [...part.childNodes].map((child) => child.textContent).join(" ");
    patch(this.find(".announcer"), [spoken.map(words).join(". ")]);
  }
}
