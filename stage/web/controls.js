// Sliders, buttons and fields. Each names its action in data-act, and its first values in data-with.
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

/** For a button that makes a field, whose name the user will type next. */
function focusField(root, name) {
  const field = [...root.querySelectorAll("input")].find((each) => each.ariaLabel === name);
  field?.focus();
  field?.select();
}

export function listenToControls(root, session, commands) {
  const newest = new WeakMap();
  const touch = (control) => {
    holdControl(control, true);
    newest.set(control, {});
    return newest.get(control);
  };

  const send = (control, values, options) => {
    const { act, with: fixed } = control.dataset;
    const way = control.closest(".head, .dialog") ? "go" : "act";
    const label = control.ariaLabel ?? undefined;
    return session[way](act, [...JSON.parse(fixed), ...values], { label, ...options });
  };

  let slid = null; // the last move of the slider in hand
  let dropped = null; // one that is still held, though its gesture has been ended
  const slide = (slider, value) => {
    if (slider === dropped) return;
    session.onInterruption = () => {
      settle(slider);
      if (slider.matches(":active")) dropped = slider;
    };
    touch(slider);
    const move = `${slider.ariaLabel} ${value}`;
    if (move !== slid) send(slider, [value], { live: true });
    slid = move;
  };

  const settle = (control) => {
    if (control === dropped) return;
    if (control.type === "range") slid = session.onInterruption = null;
    const turn = touch(control);
    const beforePaint = () => newest.get(control) === turn && holdControl(control, false);
    send(control, [valueOf(control)], { beforePaint }).then(beforePaint);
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
  const forgetDropped = () => {
    dropped = null;
    session.refresh(); // its thumb has gone on moving
  };
  addEventListener("pointerup", () => dropped && setTimeout(forgetDropped, 1), true);
  root.addEventListener("focusout", ({ target }) => session.idle && holdControl(target, false));

  root.addEventListener("click", (event) => {
    const control = event.target.closest("button, [data-pick]");
    const data = { ...control?.dataset };
    if (data.confirm && !confirm(data.confirm)) return;
    if ("gives" in data) commands.give(data.act, JSON.parse(data.with));
    else if ("pick" in data) {
      const { left, top, width, height } = control.getBoundingClientRect();
      const spot = [(event.clientX - left) / width, (event.clientY - top) / height];
      send(control, [spot.map((share) => Math.min(Math.max(share, 0), 1))]);
    } else if (data.act)
      send(control, []).then(() => data.focuses && focusField(root, data.focuses));
    else if (data.dialog) commands.open(data.dialog);
    else if (data.do) commands[data.do]();
  });
}
