// Keys: for boxes, for undo and for the lecture.
import { finishTyping } from "./dom.js";
import { isLecturing } from "./lecture.js";
import { placeBox, shifted } from "./pointer.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KNOWN_HERE = ["select", "place", "refresh"]; // the screen has each box where these leave it

function isTyping({ target }) {
  return target.matches?.("textarea, [contenteditable], input:not([type=range], [type=checkbox])");
}

function nudge(box, event, screen, session) {
  const usual = event.altKey ? 1 : Math.max(1, Math.round(screen.size[0] / 80));
  const stride = Number(box.dataset.stride ?? usual);
  const [dx, dy] = ARROWS[event.key].map((sign) => sign * stride);
  const xyxy = shifted(screen.cornersOf(box), event.shiftKey ? "rb" : "", dx, dy, screen.size);
  if (!("selected" in box.dataset)) session.act("select", [box.dataset.box]);
  screen.local = { name: box.dataset.box, xyxy };
  screen.follow();
  session.act("place", [xyxy], { live: true });
}

/** Undo, say, may be about to move the box, and the step must start from there. */
async function nudgeLater(name, event, screen, session) {
  const reply = await session.act("refresh");
  const box = reply.parts && screen.boxes.find((each) => each.dataset.box === name);
  if (!box) return;
  nudge(box, event, screen, session);
  placeBox(screen, session, "place");
}

function boxKey(event, screen, session) {
  const box = event.target;
  if (event.key === "Delete" || event.key === "Backspace") session.act("delete");
  else if (event.key === "Enter" || event.key === " ") {
    const [x1, y1, x2, y2] = screen.cornersOf(box);
    session.act("select", [box.dataset.box]);
    session.act("point", [[(x1 + x2) / 2, (y1 + y2) / 2]]);
  } else if (event.key in ARROWS) {
    if (session.unanswered.every((action) => KNOWN_HERE.includes(action))) {
      nudge(box, event, screen, session);
    } else if (!event.repeat) nudgeLater(box.dataset.box, event, screen, session);
  } else return false;
  return true;
}

/** A lesson's own keys press the buttons that show them. */
function buttonFor(key, event, screen) {
  if (event.altKey || event.target.matches?.("select") || !/^\w$/.test(key)) return null;
  return screen.find(`button[data-key="${key}"]`);
}

function pageKey(event, screen, session, dialog, steps) {
  const lecturing = isLecturing();
  if (lecturing && ["PageDown", "PageUp"].includes(event.key)) {
    finishTyping();
    session.go("click", [event.key === "PageDown"]);
    return true;
  }
  if (isTyping(event)) return false;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (dialog.name) return false; // the boxes are behind it
    if (key === "y" || (key === "z" && event.shiftKey)) steps.redo();
    else if (key === "z") steps.undo();
    else return false;
  } else if (key === "?") dialog.name === "keys" ? dialog.close() : dialog.open("keys");
  else if (key === "l" && !event.altKey && !event.target.matches?.("select")) {
    dialog.close();
    session.go("set_lecture", [!lecturing]);
  } else if (key === "escape" && lecturing && !dialog.name) {
    session.go("set_lecture", [false]);
  } else if (!dialog.name && buttonFor(key, event, screen)) buttonFor(key, event, screen).click();
  else return false;
  return true;
}

export function listenToKeys(screen, session, dialog, steps) {
  addEventListener("keydown", (event) => {
    const onBox = event.target.dataset?.box && boxKey(event, screen, session);
    if (onBox || pageKey(event, screen, session, dialog, steps)) event.preventDefault();
  });
  screen.picture.onkeyup = (event) => {
    if (event.key in ARROWS) placeBox(screen, session, "place");
    else if (event.key === "Tab" && event.target.dataset.box)
      session.act("select", [event.target.dataset.box]);
  };
}
