// What the browser remembers: each lesson's last state, the user's scene and their route.
const TAB_KEY = "detection-lab";
const MAX_EARLIER_ROUTES = 30;
const ROUTE_KEY = "detection-lab-route-v1";

/** Storage can be full or forbidden. The app then works on, and forgets on reload. */
function attempt(useStorage) {
  try {
    return useStorage();
  } catch {
    return null;
  }
}

export class Memory {
  #tab = attempt(() => JSON.parse(sessionStorage.getItem(TAB_KEY))) ?? {
    states: {},
    scene: "",
    shownOn: [],
    earlierRoutes: [],
  };
  #route = attempt(() => localStorage.getItem(ROUTE_KEY)) ?? "";
  #lastScene = "";

  constructor() {
    addEventListener("storage", ({ key, newValue }) => {
      if (key === ROUTE_KEY) this.#route = newValue ?? "";
    });
  }

  get route() {
    return this.#route;
  }

  set route(route) {
    if (route === this.#route) return;
    this.#tab.earlierRoutes = [...this.#tab.earlierRoutes.slice(-MAX_EARLIER_ROUTES), this.#route];
    this.#storeRoute(route);
  }

  /** Removing a stop, or opening someone else's file, must not cost a lecturer their route. */
  undoRoute() {
    this.#storeRoute(this.#tab.earlierRoutes.pop() ?? this.#route);
  }

  #storeRoute(route) {
    this.#route = route;
    attempt(() => localStorage.setItem(ROUTE_KEY, route));
  }

  /** A lesson opens as it was left, on the user's scene if that has changed since. */
  opening(page) {
    const { states, scene, shownOn } = this.#tab;
    return { page, state: states[page] ?? "", scene: shownOn.includes(page) ? "" : scene };
  }

  keep({ page, state, ownScene }, justOpened) {
    const tab = this.#tab;
    tab.states[page] = state;
    const edited = justOpened ? !tab.scene : ownScene !== this.#lastScene;
    if (edited) Object.assign(tab, { scene: ownScene, shownOn: [] });
    if (!tab.shownOn.includes(page)) tab.shownOn.push(page);
    this.#lastScene = ownScene;
    attempt(() => sessionStorage.setItem(TAB_KEY, JSON.stringify(tab)));
  }
}
