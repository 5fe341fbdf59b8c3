// Measures from a pointer event to the end of the frame that shows its result.
const probe = { input: 0, delays: [] };
globalThis.probe = probe;
for (const kind of ["pointerrawupdate", "pointermove", "pointerup"]) {
  addEventListener(kind, (event) => (probe.input = event.timeStamp), true);
}

// A message posted from an animation frame is handled once that frame is painted.
let waiting = null;
probe.afterPaint = (since) => {
  const scheduled = waiting !== null;
  waiting = since; // two results in one frame are one update
  if (scheduled) return;
  requestAnimationFrame(() => {
    const [shown, channel] = [waiting, new MessageChannel()];
    waiting = null;
    channel.port1.onmessage = () => probe.delays.push(performance.now() - shown);
    channel.port2.postMessage(0);
  });
};

probe.watchStage = () => {
  const { session } = globalThis.detectionLab;
  const { send, onFrame } = session;
  session.send = (request, turn) => {
    turn.input = probe.input;
    return send(request, turn);
  };
  session.onFrame = (reply, sent) => {
    onFrame(reply, sent);
    if (sent.live) probe.afterPaint(sent.input);
  };
};

probe.watchPlotly = () => {
  const title = () => document.querySelector(".gtitle")?.textContent;
  let shown = title();
  new MutationObserver(() => {
    if (!title() || title() === shown) return;
    shown = title();
    probe.afterPaint(probe.input);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
};
