// Mounts the stage, and keeps Streamlit's page in step with it.
import { Article } from "./article.js";
import { Channel } from "./channel.js";
import { Transport } from "./transport.js";

export class Host {
  #streamlit = null;
  #stage = null;

  constructor(mount, root) {
    const tell = (name) => (value) => this.#streamlit.setStateValue(name, value);
    this.mount = mount;
    this.channel = new Channel(tell("request"));
    this.transport = new Transport(`${root}live`, this.channel);
    this.article = new Article((view) => {
      this.#followAddress();
      tell("view")(view);
    });
  }

  /** Streamlit calls this whenever its page or its data changes. */
  update(streamlit) {
    const { data, parentElement } = (this.#streamlit = streamlit);
    this.#stage ??= this.#start(parentElement, data.pages);
    const { root } = this.#stage.screen;
    if (root.parentNode !== parentElement) parentElement.append(root);
    this.channel.update(data);
    this.article.drawn(data.drawn);
    if (this.#stage.session.idle) this.#followAddress();
  }

  #start(element, pages) {
    const { socket } = this.transport;
    const line = { roundTrip: () => socket.roundTrip, hurry: () => socket.hurry() };
    const stage = this.mount(element, (...what) => this.transport.send(...what), pages, line);
    // Only the stage writes the address. A late answer for an earlier page would otherwise do so.
    history.pushState = () => {};
    stage.addEventListener("address", () => this.#followAddress());
    this.article.follow(stage);
    globalThis.detectionLab = stage;
    return stage;
  }

  /** Streamlit changes page when it hears that the history has moved. */
  #followAddress() {
    if (this.#streamlit.data.page !== this.#stage.address.page) {
      dispatchEvent(new PopStateEvent("popstate"));
    }
  }
}
