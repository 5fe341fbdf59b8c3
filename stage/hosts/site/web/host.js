// Mounts the stage on a page of the static site, and joins it to Python.
import { mount } from "../stage/main.js";
import { Article } from "./article.js";
import { beEmbedded, offerEmbedCode } from "./embed.js";
import { Line } from "./line.js";
import { Loading } from "./loading.js";

const UPDATED = "Pictures are missing, since this site has been updated. Reload the page.";
const UNFETCHED = "Some pictures could not be fetched. Check your connection.";

const site = JSON.parse(document.querySelector("#site").textContent);
for (const folder of ["python", "lab"]) site[folder] = new URL(site[folder], document.baseURI).href;
const embedded = new URLSearchParams(location.search).has("embed");
document.documentElement.classList.toggle("lab-embedded", embedded);

/** A sprite, or an item that was built in. An album's part is filed under its own key. */
async function find(source) {
  const name = source.replace(/^item\/.*\//, "item/");
  const response = await fetch(`${site.lab}sprites/${name}.bin`).catch(() => null);
  if (response?.ok) return new Uint8Array(await response.arrayBuffer());
  // After the frame is painted, which would clear the notice.
  const tell = () => stage.screen.notice.tell(response?.status === 404 ? UPDATED : UNFETCHED);
  if (!source.startsWith("item/")) stage.addEventListener("painted", tell, { once: true });
  return null;
}

let startPython;
const line = new Promise((started) => (startPython = () => started(new Line(site, embedded))));
const call = async (method, data) => (await line).call(method, data);
const send = (parcel) => call("respond", parcel).catch((error) => loading.fail(error));

const root = new URL(document.baseURI).pathname;
const element = document.querySelector("#stage");
element.replaceChildren(); // it says why scripts might not run
const stage = mount(element, send, site.pages, { root, ending: "/", find, embedded });
const loading = new Loading(stage, site.lab);
Object.assign(globalThis, { detectionLab: stage, detectionLabHost: { call } });

// The first picture must not wait behind Python's megabytes.
loading.preview(stage.address.page).then(startPython, startPython);
line.then((each) => (each.onProgress = (share) => loading.progress(share)));
stage.addEventListener("view", keepForNextTime, { once: true });

if (embedded) beEmbedded(stage);
else {
  offerEmbedCode(stage);
  new Article(stage, call);
  stage.addEventListener("painted", markLesson);
  document.querySelector("#menu").onclick = ({ currentTarget }) => currentTarget.hidePopover();
}

function markLesson() {
  const { page } = stage.screen.root.dataset;
  if (page === document.body.dataset.page) return;
  document.body.dataset.page = page;
  document.title = stage.screen.find("h1").textContent;
  for (const each of document.querySelectorAll("[data-lesson]")) {
    const here = each.dataset.lesson === page;
    if (each.localName === "a") each.ariaCurrent = here ? "page" : null;
    else each.hidden = !here;
  }
}

/** Browsers allow this on https and localhost. Elsewhere their ordinary cache serves. */
async function keepForNextTime() {
  try {
    await navigator.serviceWorker.register(`${root}cache.js`);
    const { active } = await navigator.serviceWorker.ready;
    const used = performance.getEntriesByType("resource").map(({ name }) => name);
    const page = location.href.split(/[?#]/)[0];
    const urls = [page, ...used, ...site.first.map((name) => new URL(name, document.baseURI).href)];
    active.postMessage({ folders: [site.python, site.lab], urls });
  } catch {
    return;
  }
}
