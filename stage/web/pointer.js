// Mouse, pen and touch on the picture: draw, select, move and resize.
import { finishTyping, override } from "./dom.js";

const DRAG_PX = 3;
const CURSORS = {
  "": "move",
  l: "ew",
  r: "ew",
  t: "ns",
  b: "ns",
  lt: "nwse",
  rb: "nwse",
  rt: "nesw",
  lb: "nesw",
};

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const focus = (element) => element?.focus({ preventScroll: true, focusVisible: false });
const ordered = ([a, b, c, d]) => [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];

/** A box moved by (dx, dy), or with only some sides moved, and no further out of the picture. */
export function shifted([x1, y1, x2, y2], sides, dx, dy, [width, height]) {
  if (!sides) {
    const across = clamp(dx, Math.min(0, -x1), Math.max(0, width - x2));
    const down = clamp(dy, Math.min(0, -y1), Math.max(0, height - y2));
    return [x1 + across, y1 + down, x2 + across, y2 + down];
  }
  const side = (letter, value, change, most) =>
    sides.includes(letter)
      ? clamp(value + change, Math.min(0, value), Math.max(most, value))
      : value;
  return ordered([
    side("l", x1, dx, width),
    side("t", y1, dy, height),
    side("r", x2, dx, width),
    side("b", y2, dy, height),
  ]);
}

function sidesNear([x1, y1, x2, y2], [x, y], reach) {
  if (x < x1 - reach || x > x2 + reach || y < y1 - reach || y > y2 + reach) return null;
  // The middle of even a small box is left for moving it.
  const near = (value, low, high, letters) => {
    const inner = Math.min(reach, (high - low) / 4);
    if (value <= low + inner) return letters[0];
    return value >= high - inner ? letters[1] : "";
  };
  return near(x, x1, x2, "lr") + near(y, y1, y2, "tb");
}

export class Pointer {
  #drag = null;
  #drawn = new Set(); // {xyxy, name}: new boxes, which have no grip or name until the server answers

  constructor(screen, session) {
    Object.assign(this, { screen, session });
    const { picture } = screen;
    picture.onpointerdown = (event) => this.#press(event);
    picture.onpointermove = (event) => (this.#drag ? this.#move(event) : this.#hover(event));
    // Where a browser has it, this comes before the frame, so the reply can make the same frame.
    picture.addEventListener("pointerrawupdate", (event) => this.#drag && this.#move(event));
    picture.onpointerup = picture.onpointercancel = (event) => this.#release(event);
    const remeasure = () => this.#drag && (this.#drag.frame = picture.getBoundingClientRect());
    addEventListener("scroll", remeasure, true);
    picture.onpointerleave = () => (screen.find(".tip").hidden = true);
  }

  #locate({ clientX, clientY, pointerType }) {
    // Asking mid-drag would make the browser lay out the page twice for each frame.
    const frame = this.#drag?.frame ?? this.screen.picture.getBoundingClientRect();
    const { left, top, width } = frame;
    const perPixel = this.screen.size[0] / width;
    const grain = perPixel < 0.4 ? 10 : 1; // whole pixels, unless the picture is tiny
    const at = [clientX - left, clientY - top].map(
      (px) => Math.round(px * perPixel * grain) / grain,
    );
    return { at, frame, perPixel, reach: (pointerType === "touch" ? 16 : 8) * perPixel };
  }

  /** Of the boxes under the pointer: a selected edge, a corner, a front box, else the smallest. */
  #hit({ at, reach }) {
    let best = null;
    for (const box of this.screen.boxes) {
      const xyxy = this.screen.cornersOf(box);
      const near = sidesNear(xyxy, at, reach);
      if (near === null) continue;
      const selected = "selected" in box.dataset;
      const sides = selected || near.length === 2 ? near : "";
      const rank = [selected && sides, sides, "front" in box.dataset, true].findIndex(Boolean);
      const span = xyxy[2] - xyxy[0] + xyxy[3] - xyxy[1] - (selected ? reach : 0);
      if (!best || rank < best.rank || (rank === best.rank && span <= best.span)) {
        best = { box, xyxy, sides, rank, span };
      }
    }
    return this.#hitUnanswered({ at, reach }) ?? best;
  }

  #hitUnanswered({ at, reach }) {
    const drawn = [...this.#drawn].findLast(({ xyxy }) => sidesNear(xyxy, at, reach) !== null);
    return drawn && { drawn, xyxy: drawn.xyxy, sides: sidesNear(drawn.xyxy, at, reach) };
  }

  #hover(event) {
    const hit = event.shiftKey ? null : this.#hit(this.#locate(event));
    const cursor = hit && (hit.sides ? `${CURSORS[hit.sides]}-resize` : "move");
    this.screen.picture.style.cursor = cursor ?? (this.screen.draws ? "crosshair" : "pointer");
    const tip = this.screen.find(".tip");
    tip.hidden = !hit?.box;
    if (hit?.box) tip.textContent = hit.box.getAttribute("aria-label");
  }

  #press(event) {
    if (event.button || this.#drag) return;
    event.preventDefault();
    finishTyping();
    this.screen.picture.setPointerCapture(event.pointerId);
    this.screen.find(".tip").hidden = true;
    const place = this.#locate(event);
    const hit = event.shiftKey ? null : this.#hit(place);
    const [x, y] = place.at.map((value, axis) => clamp(value, 0, this.screen.size[axis]));
    const start = hit ?? { xyxy: [x, y, x, y], sides: "rb", onGround: true };
    this.#drag = { ...start, ...place, name: hit?.box?.dataset.box ?? "", id: event.pointerId };
    const { name, drawn } = this.#drag;
    this.session.act("select", drawn ? () => [drawn.name] : [name]);
    this.session.onInterruption = () => this.#end();
    focus(hit?.box ?? this.screen.parts.panel);
  }

  #move(event) {
    const drag = this.#drag;
    if (event.pointerId !== drag.id) return;
    const { at } = this.#locate(event);
    if (String(at) === drag.lastAt) return;
    drag.lastAt = String(at);
    const [dx, dy] = [at[0] - drag.at[0], at[1] - drag.at[1]];
    if (!drag.moved && Math.hypot(dx, dy) < DRAG_PX * drag.perPixel) return;
    if (drag.onGround && !this.screen.draws) return this.session.act("point", [at], { live: true });
    const xyxy = shifted(drag.xyxy, drag.sides, dx, dy, this.screen.size);
    this.screen.local = { name: drag.name, xyxy };
    this.screen.follow();
    if (!drag.onGround || drag.moved) this.session.act("place", [xyxy], { live: true });
    else this.session.act("add", [this.screen.draws, xyxy], { live: true });
    drag.moved = true;
  }

  #release(event) {
    if (event.pointerId !== this.#drag?.id) return;
    if (!this.#end()) this.session.act("point", [this.#locate(event).at]);
  }

  /** Says whether a box was moved. */
  #end() {
    const { moved, name, onGround, drawn } = this.#drag;
    this.#drag = this.session.onInterruption = null;
    if (moved && name) placeBox(this.screen, this.session, "place");
    else if (moved) this.#placeNew(onGround ? "finish" : "place", drawn);
    return moved;
  }

  #placeNew(action, earlier) {
    const { screen } = this;
    const drawn = { xyxy: screen.local?.xyxy, name: "" };
    this.#drawn.delete(earlier);
    if (drawn.xyxy) this.#drawn.add(drawn);
    const afterPaint = () => {
      drawn.name = screen.selected?.dataset.box ?? "";
      const isLast = !this.#drag && this.#drawn.size <= 1;
      if (isLast && document.activeElement === screen.parts.panel) focus(screen.selected);
    };
    placeBox(screen, this.session, action, afterPaint).then(() => this.#drawn.delete(drawn));
  }
}

/** End a gesture. The box stays where the user left it until the server has caught up. */
export async function placeBox(screen, session, action, afterPaint) {
  const local = screen.local;
  const beforePaint = () => {
    if (screen.local === local) screen.local = null;
  };
  // So that it can be taken again before then, even after another.
  const grip = screen.boxes.find((box) => box.dataset.box === local?.name);
  if (grip) override(grip, { "data-xyxy": local.xyxy });
  if (local) await session.act(action, [local.xyxy], { beforePaint, afterPaint }).then(beforePaint);
}
