// A websocket that notices when it is dead, and dials again.

import { ROOT } from "../address.js";
import { pause, withJitter } from "../timers.js";

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 2000; // A clock may be running by the time the server is back.
const PING_AFTER_MS = 5000;
const ANSWER_WITHIN_MS = 10_000;
const ANSWER_ON_WAKING_MS = 2000; // A connection seldom outlives a sleep or a change of network.

export class Connection {
  #listeners;
  #socket = null;
  #openedAt = Infinity;
  #watchdog;
  #redialling;
  #delay = FIRST_DELAY_MS;

  /** `onClose` gets the close's `code`, if the server sent one. */
  constructor({ onOpen, onMessage, onClose }) {
    this.#listeners = { onOpen, onMessage, onClose };
    this.#dial();
    const check = () => this.#checkNow();
    addEventListener("online", check);
    addEventListener("offline", check);
    document.addEventListener("resume", check);
    document.addEventListener("visibilitychange", () => document.hidden || check());
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  /** Swaps the connection for a new one, without calling `onClose`. */
  restart() {
    this.#hangUp();
    this.#dial();
  }

  #dial() {
    this.#socket = Object.assign(new WebSocket(ROOT.href.replace(/^http/, "ws"), "velha.v1"), {
      onopen: () => {
        this.#openedAt = performance.now();
        this.#pingWhenQuiet();
        this.#listeners.onOpen();
      },
      onmessage: ({ data }) => {
        this.#pingWhenQuiet();
        this.#listeners.onMessage(JSON.parse(data));
      },
      onclose: (close) => this.#drop(close),
    });
    this.#setWatchdog(() => this.#drop(), ANSWER_WITHIN_MS);
  }

  #setWatchdog(action, ms) {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(action, ms);
  }

  /** A browser can take minutes to notice a dead connection, and cannot send websocket pings. */
  #pingWhenQuiet() {
    this.#setWatchdog(() => this.#ping(ANSWER_WITHIN_MS), PING_AFTER_MS);
  }

  #ping(withinMs) {
    if (this.isOpen) this.send({ type: "ping", id: "ping" });
    this.#setWatchdog(() => this.#drop(), withinMs);
  }

  #checkNow() {
    this.#delay = FIRST_DELAY_MS;
    if (this.#socket) this.#ping(ANSWER_ON_WAKING_MS);
    else this.#redial(0);
  }

  #drop(close = {}) {
    // Only a connection that has lasted resets the back-off.
    if (performance.now() - this.#openedAt > PING_AFTER_MS) this.#delay = FIRST_DELAY_MS;
    this.#hangUp();
    this.#redial(this.#nextDelay());
    this.#listeners.onClose(close);
  }

  #nextDelay() {
    const delay = this.#delay;
    this.#delay = Math.min(LONGEST_DELAY_MS, delay * 2);
    return withJitter(delay);
  }

  /** Firefox holds a websocket back for up to a minute after several have failed. It does no such
   *  thing to plain HTTP, so that is what waits for the server. */
  async #redial(firstDelay) {
    this.#redialling?.abort();
    const { signal } = (this.#redialling = new AbortController());
    for (let delay = firstDelay; !signal.aborted; delay = this.#nextDelay()) {
      if (delay) await pause(delay, signal);
      if (!signal.aborted && (await isServerUp()) && !signal.aborted) return this.#dial();
    }
  }

  #hangUp() {
    clearTimeout(this.#watchdog);
    this.#redialling?.abort();
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    }
    [this.#socket, this.#openedAt] = [null, Infinity];
  }
}

/** Asks for the page itself, which no proxy can have kept private. */
function isServerUp() {
  const request = new AbortController();
  setTimeout(() => request.abort(), PING_AFTER_MS);
  const options = { method: "HEAD", cache: "no-store", signal: request.signal };
  return fetch(ROOT, options).then(({ ok }) => ok, () => false);
}
