// Sliders, buttons and fields. Each names its action in data-act.
import { holdControl } from "./dom.js";

function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.localName === "select") return JSON.parse(control.value);
  if (control.type === "text") return control.value;
  return control.value === "" ? null : Number(control.value);
}

export function listenToControls(root, session, commands) {
  const newest = new WeakMap();
  const touch = (control) => {
    holdControl(control, true);
    newest.set(control, {});
    return newest.get(control);
  };

  const settle = (control) => {
    const turn = touch(control);
    const done = () => newest.get(control) === turn && holdControl(control, false);
    session.act(control.dataset.act, valueOf(control), { done });
  };

  root.addEventListener("input", ({ target }) => {
    if (!target.dataset.act) return;
    touch(target);
    if (target.type === "range") session.act(target.dataset.act, valueOf(target), { live: true });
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
