// Keys: for boxes, for undo and for the lecture.
import { finishTyping } from "./dom.js";
import { isLecturing } from "./lecture.js";
import { placeBox, shifted } from "./pointer.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SHOWN_AT_ONCE = ["select", "place", "refresh"]; // the screen has each box where these leave it

function isTyping({ target }) {
  return target.matches?.("textarea, [contenteditable], input:not([type=range], [type=checkbox])");
}

function nudged(box, event, screen) {
  const usual = event.altKey ? 1 : Math.max(1, Math.round(screen.size[0] / 80));
  const stride = Number(box.dataset.stride ?? usual);
  const [dx, dy] = ARROWS[event.key].map((sign) => sign * stride);
  return shifted(screen.cornersOf(box), event.shiftKey ? "rb" : "", dx, dy, screen.size);
}

function nudge(event, screen, session) {
  const [box, name] = [event.target, event.target.dataset.box];
  const isShown = ({ action, values }) => SHOWN_AT_ONCE.includes(action) && Array.isArray(values);
  if (name && session.unanswered.every(isShown)) {
    if (box !== screen.selected) session.act("select", [name]);
    screen.local = { name, xyxy: nudged(box, event, screen) };
    screen.follow();
    session.act("place", [screen.local.xyxy], { live: true });
    session.onInterruption = () => placeBox(screen, session, "place");
  } else if (!event.repeat) {
    // Undo, say, is about to move the box, and the step must start from there.
    if (name) session.act("select", [name]);
    session.act("place", () => screen.selected && [nudged(screen.selected, event, screen)]);
  }
}

/** For the box that has the focus, or one just drawn, which is about to get it. */
function boxKey(event, screen, session) {
  const box = event.target;
  const isNew = screen.local?.name === "" && box === screen.parts.panel;
  if (!box.dataset?.box && !isNew) return false;
  if (event.key === "Delete" || event.key === "Backspace") session.act("delete");
  else if (event.key in ARROWS) nudge(event, screen, session);
  else if (!isNew && (event.key === "Enter" || event.key === " ")) {
    const [x1, y1, x2, y2] = screen.cornersOf(box);
    session.act("select", [box.dataset.box]);
    session.act("point", [[(x1 + x2) / 2, (y1 + y2) / 2]]);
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
    const onBox = boxKey(event, screen, session);
    if (onBox || pageKey(event, screen, session, dialog, steps)) event.preventDefault();
  });
  screen.picture.onkeyup = (event) => {
    if (event.key in ARROWS) session.endGesture();
    else if (event.key === "Tab" && event.target.dataset.box)
      session.act("select", [event.target.dataset.box]);
  };
}
