// Requests and their answers, over a connection that may drop. After a drop it re-enters its room.
//
// Events: "state", "chat" and "removed" from the server; "status" and "trouble" when those change;
// "moved", with the new `joined`, when quick match finds an opponent in another room; and "ended",
// with the refusal, when the room cannot be re-entered. In a tournament there are also "tournament"
// and "live" from the server; "seated", with each `joined`; and "exit", when the page leaves it.

import { newToken } from "../storage.js";
import { pause, withJitter } from "../timers.js";
import { Connection } from "./connection.js";

const SESSION = newToken().slice(0, 8);
const CLOSE_REPLACED = 4001;
const SLOW_AFTER_MS = 1000;
const OTHER_GAME_MS = 3000;
const ENTRIES = ["create", "join", "quick", "resume", "watch", "organise", "enter", "follow"];
const VARIANTS = ["classic", "ultimate"];
const TAKES_VARIANTS = ["join", "resume", "watch", "list", "enter", "follow"];
const NEWS = ["state", "chat", "removed", "tournament", "live"];
// Two refusals of the page's own: the request was not sent, or its answer never came.
const OFFLINE = { code: "offline" };
const UNANSWERED = { code: "unanswered" };

const waitOut = ({ retry_after }, signal) =>
  pause(withJitter(Math.min(10, retry_after ?? 1) * 1000), signal);

class Channel extends EventTarget {
  /** "connecting", "up", "down", or "closed" by the host until the connection is up again. */
  status = "connecting";

  #connection = new Connection({
    onOpen: () => this.#reenter(),
    onMessage: (reply) => this.#receive(reply),
    onClose: (close) => this.#closed(close),
  });
  #joined = null;
  #entering = null;
  #queuedAs = null;
  #attendingAs = null; // The request that leads back into a tournament.
  #isHostStopping = false;
  #lastId = 0;
  #drops = 0;
  #awaited = new Map();
  #delays = new Set();

  get isDown() {
    return this.status === "down" || this.status === "closed";
  }

  /** "down", "closed", "unavailable" (the server cannot save), "slow" or null. */
  get trouble() {
    if (this.isDown) return this.status;
    return [...this.#delays].at(-1)?.cause ?? null;
  }

  listen(type, handle, signal) {
    this.addEventListener(type, ({ detail }) => handle(detail), { signal });
  }

  /** Sends at most once, so that nothing is kept for later. A refusal has a `code`. */
  ask(request) {
    return this.#showingDelay(() => this.askQuietly(request));
  }

  /** Like `ask`, for a request that the user is not waiting for. */
  async askQuietly(request) {
    while (this.status === "connecting") await this.#statusChange();
    if (this.isDown) return OFFLINE;
    if (request.type === "quick") this.#queuedAs = request;
    if (request.type === "leave") this.#queuedAs = null;
    const answer = await this.#exchange(request);
    if (request.type === "leave" && !answer.code) this.#joined = null;
    if (answer.type === "entered") {
      const { tournament, token, role } = answer;
      const type = role === "player" ? "enter" : "follow";
      this.#attendingAs = { type, tournament, token, full: request.full };
    }
    return answer;
  }

  /** For a request that is safe to repeat. Resolves to null once `signal` has aborted. */
  askUntilAnswered(request, signal) {
    return this.#showingDelay(async (report) => {
      while (!signal.aborted) {
        if (this.status !== "up") {
          await this.#statusChange();
          continue;
        }
        const answer = await this.askQuietly(request);
        if (answer.code === "unavailable") {
          report("unavailable");
          await waitOut(answer, signal);
        } else if (answer !== UNANSWERED && !signal.aborted) return answer;
      }
      return null;
    });
  }

  /** Goes out of the room or tournament, and keeps the seat. Only a new connection can do that. */
  exitRoom() {
    const isInside = this.#joined || this.#attendingAs || this.#entering;
    this.#joined = this.#queuedAs = this.#attendingAs = null;
    this.#emit("exit");
    if (!isInside || !this.#connection.isOpen) return;
    this.#connection.restart();
    this.#lose("connecting");
  }

  async #showingDelay(work) {
    const delay = {};
    const report = (cause) => {
      this.#delays.add(Object.assign(delay, { cause }));
      this.#emit("trouble");
    };
    const timer = setTimeout(() => report(delay.cause ?? "slow"), SLOW_AFTER_MS);
    const answer = await work(report);
    clearTimeout(timer);
    if (this.#delays.delete(delay)) this.#emit("trouble");
    return answer;
  }

  #exchange(request) {
    const id = ++this.#lastId;
    const isEntry = ENTRIES.includes(request.type);
    if (isEntry) this.#entering = id;
    const order = isEntry && request.token && { session: SESSION, attempt: id };
    const known = TAKES_VARIANTS.includes(request.type) && { variants: VARIANTS };
    // A connection that is closing sends nothing, and its close then settles the request.
    if (this.#connection.isOpen) this.#connection.send({ ...request, id, ...order, ...known });
    return new Promise((resolve) => this.#awaited.set(id, resolve));
  }

  async #reenter() {
    const drops = this.#drops;
    while (this.#joined || this.#attendingAs) {
      const { room, token } = this.#joined ?? {};
      const toRoom = { type: token ? "resume" : "watch", room, token };
      const wayBack = this.#attendingAs ?? this.#queuedAs ?? toRoom;
      const answer = await this.#exchange({ ...wayBack, rejoin: true });
      if (["rate_limited", "unavailable"].includes(answer.code)) await waitOut(answer);
      else if (answer.reason === "other_game") {
        this.#setStatus("closed"); // Ours may be resumed here once that one is over.
        await pause(OTHER_GAME_MS);
      } else if (answer.code && answer !== UNANSWERED) this.#end(answer);
      if (drops !== this.#drops) return;
      if (!answer.code) break;
    }
    this.#setStatus("up");
  }

  #receive(reply) {
    if (reply.id === this.#entering) this.#entering = null;
    if (reply.type === "joined") {
      const hasMoved = this.#joined && this.#joined.room !== reply.room;
      this.#joined = reply;
      if (reply.id === undefined) this.#emit("seated", reply);
      else if (hasMoved) this.#emit("moved", reply);
    }
    if (reply.code && reply.id === undefined && this.#attendingAs) this.#end(reply);
    if (reply.type === "state" && reply.status !== "waiting") this.#queuedAs = null;
    if (reply.type === "closing") this.#isHostStopping = reply.cause === "host_stopped";
    if (reply.type === "removed") this.#joined = this.#queuedAs = null;
    if (NEWS.includes(reply.type)) this.#emit(reply.type, reply);
    if (reply.code && !this.#joined && !this.#entering) this.#queuedAs = null;
    this.#awaited.get(reply.id)?.(reply);
    this.#awaited.delete(reply.id);
  }

  #closed({ code }) {
    if (code === CLOSE_REPLACED) {
      this.#lose("connecting");
      this.#end({ code: "replaced" });
    } else {
      this.#lose(this.#isHostStopping || this.status === "closed" ? "closed" : "down");
    }
    this.#isHostStopping = false;
  }

  #lose(status) {
    this.#drops++;
    this.#entering = null;
    for (const resolve of this.#awaited.values()) resolve(UNANSWERED);
    this.#awaited.clear();
    this.#setStatus(status);
  }

  #end(refusal) {
    this.#joined = this.#queuedAs = this.#attendingAs = null;
    this.#emit("ended", refusal);
  }

  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#emit("status");
    this.#emit("trouble");
  }

  #statusChange() {
    return new Promise((resolve) => this.addEventListener("status", resolve, { once: true }));
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

export const channel = new Channel();
