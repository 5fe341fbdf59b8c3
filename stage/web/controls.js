// Sliders, buttons and fields. Each names its action in data-act.
import { holdControl } from "./dom.js";

const THUMB_PX = 16;

function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.localName === "select") return JSON.parse(control.value);
  if (control.type === "text") return control.value;
  return control.value === "" ? null : Number(control.value);
}

/** The value that a held slider is about to take. It takes it only as the next frame starts. */
function comingValue(slider, { clientX }) {
  const { left, width } = slider.getBoundingClientRect();
  const [min, max, step] = [slider.min, slider.max, slider.step].map(Number);
  const share = Math.min(Math.max((clientX - left - THUMB_PX / 2) / (width - THUMB_PX), 0), 1);
  return Number((min + Math.round((share * (max - min)) / step) * step).toFixed(6));
}

export function listenToControls(root, session, commands) {
  const newest = new WeakMap();
  const touch = (control) => {
    holdControl(control, true);
    newest.set(control, {});
    return newest.get(control);
  };

  let slid = null; // the last move of the slider in hand
  const slide = (slider, value) => {
    touch(slider);
    const move = `${slider.dataset.act} ${value}`;
    if (move !== slid) session.act(slider.dataset.act, value, { live: true });
    slid = move;
  };

  const settle = (control) => {
    slid = null;
    const turn = touch(control);
    const done = () => newest.get(control) === turn && holdControl(control, false);
    session.act(control.dataset.act, valueOf(control), { done });
  };

  root.addEventListener("input", ({ target }) => {
    if (!target.dataset.act) return;
    if (target.type === "range") slide(target, valueOf(target));
    else touch(target);
  });
  root.addEventListener("pointerrawupdate", (event) => {
    const { target, buttons, pointerType } = event;
    const held = buttons && pointerType === "mouse" && target.matches("[type=range]:active");
    if (held) slide(target, comingValue(target, event));
  });
  root.addEventListener("change", ({ target }) => target.dataset.act && settle(target));
  // A thumb dragged back to where it began fires no "change".
  root.addEventListener("pointerup", ({ target }) => {
    if (target.type === "range") setTimeout(() => session.midGesture && settle(target));
  });
  root.addEventListener("focusout", ({ target }) => session.idle && holdControl(target, false));

  root.addEventListener("click", (event) => {
    const control = event.target.closest("button, [data-go], [data-pick]");
    const { act, value, go, pick, do: command } = control?.dataset ?? {};
    if (act) session.act(act, JSON.parse(value));
    else if (command) commands[command]();
    else if (go && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      commands.go(go);
    } else if (pick) {
      const { left, top, width, height } = control.getBoundingClientRect();
      session.act(pick, [(event.clientX - left) / width, (event.clientY - top) / height]);
    }
  });
}
