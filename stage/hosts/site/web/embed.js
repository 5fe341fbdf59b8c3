// A view inside another page: the code that puts it there, and how it behaves as a guest.
const SIZE = 'width="760" height="520"';
const SLIDE_MOVES = { PageDown: "next", PageUp: "prev" };
const LACKS = "An embed cannot hold your own files. Build the site with --lesson to include them.";

const attribute = (text) => text.replace(/[&"<]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function offerEmbedCode(stage) {
  const button = document.querySelector("#embed");
  stage.addEventListener("view", () => (button.hidden = false));
  button.onclick = async () => {
    const { notice } = stage.screen;
    if (!stage.session.idle) await stage.session.go("refresh");
    if (stage.view.linkLacks) return notice.tell(LACKS);
    const source = attribute(stage.address.urlOf(stage.view).replace("#", "?embed#"));
    const code =
      `<iframe src="${source}" ${SIZE} title="${attribute(document.title)}" loading="lazy" ` +
      `style="border: 0; max-width: 100%"></iframe>`;
    try {
      await navigator.clipboard.writeText(code);
      notice.tell("Embed code copied. Paste it into a web page or your slides.");
    } catch {
      prompt("Copy this embed code:", code); // browsers keep the clipboard from plain http
    }
  };
}

/** Until it is clicked, scrolling and keys belong to the page round it. */
export function beEmbedded(stage) {
  const { classList } = document.documentElement;
  const bar = document.querySelector("#guest");
  const [hint, reset, whole] = bar.children;
  stage.addEventListener("view", () => {
    hint.textContent = hint.title = stage.screen.find(".lede").textContent;
    whole.href = stage.address.urlOf(stage.view);
    bar.hidden = false;
  });
  const [page, link] = [stage.address.page, location.hash.slice(1)];
  const asGiven = link ? ["open_address", [page, link, ""]] : ["start_afresh", [page]];
  reset.onclick = () => stage.session.go(...asGiven);

  const wake = () => classList.add("awake");
  const press = (event) => {
    if (event.pointerType === "mouse") wake();
    else if (!classList.contains("awake")) event.stopPropagation(); // it may be a swipe
  };
  addEventListener("pointerdown", press, true);
  addEventListener("click", wake, true);
  addEventListener("focus", wake);
  addEventListener("blur", () => classList.remove("awake"));

  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" && !(key in SLIDE_MOVES)) return;
    document.activeElement.blur();
    parent.focus();
    // reveal.js listens for these, so the clicker never needs a second press.
    if (key in SLIDE_MOVES) parent.postMessage(JSON.stringify({ method: SLIDE_MOVES[key] }), "*");
  });
}
