// The service worker. A build's folders never change, so they come from the cache.
// Pages come from the network while there is one, so that a new build shows at once.
const { scope } = globalThis.registration;
const NAME = `detection-lab ${scope}`;

const isLasting = (url) =>
  url.startsWith(scope) && /^(python|lab)-\w+\//.test(url.slice(scope.length));

async function fetchAndKeep(request, key) {
  const response = await fetch(request);
  const copy = response.clone();
  if (response.ok)
    caches
      .open(NAME)
      .then((cache) => cache.put(key, copy))
      .catch(() => {});
  return response;
}

const kept = (key) => caches.match(key, { cacheName: NAME }).catch(() => null);

addEventListener("install", () => globalThis.skipWaiting());
addEventListener("activate", (event) => event.waitUntil(globalThis.clients.claim()));

addEventListener("fetch", (event) => {
  const { request } = event;
  const key = request.url.split(/[?#]/)[0];
  if (isLasting(key)) event.respondWith(kept(key).then((old) => old ?? fetchAndKeep(request, key)));
  else if (request.mode === "navigate") {
    const offline = async () => (await kept(key)) ?? Response.error();
    event.respondWith(fetchAndKeep(request, key).catch(offline));
  }
});

/** A page says what it has used, since its first visit came before this worker. */
async function keepOnly({ folders, urls }) {
  const cache = await caches.open(NAME);
  for (const { url } of await cache.keys()) {
    if (isLasting(url) && !folders.some((each) => url.startsWith(each))) await cache.delete(url);
  }
  for (const url of new Set(urls)) {
    if (url.startsWith(scope) && !(await cache.match(url))) {
      await cache.add(new Request(url, { cache: "force-cache" })).catch(() => {});
    }
  }
}

addEventListener("message", (event) => event.waitUntil(keepOnly(event.data)));
