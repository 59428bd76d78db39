// What the server has last said of a tournament. Its screens draw from this.

import { tournamentUrl } from "../address.js";
import { wordTroubleWith } from "../messages.js";
import { channel } from "../net/channel.js";
import { t } from "../text/language.js";
import { describeTrouble } from "../text/wording.js";
import { repeat } from "../timers.js";

const TICK_MS = 250;

export class Latest extends EventTarget {
  entered = null;
  table = null;
  live = [];
  #heardAt = 0;
  #lostAt = null;

  constructor(code, signal) {
    super();
    this.code = code;
    channel.listen("tournament", (table) => {
      [this.table, this.#heardAt, this.#lostAt] = [table, Date.now(), null];
      this.#changed();
    }, signal);
    channel.listen("status", () => channel.isDown && (this.#lostAt ??= Date.now()), signal);
    channel.listen("live", ({ games }) => {
      this.live = games;
      this.#changed();
    }, signal);
  }

  get invite() {
    return this.entered?.invite ?? tournamentUrl(this.code);
  }

  get ownLink() {
    return `${this.invite}#${this.entered.token}`;
  }

  /** The clock runs on between messages, but not while its server may be down. */
  get secondsLeft() {
    const { status, paused, remaining_ms: remaining } = this.table;
    const isRunning = ["playing", "finishing"].includes(status) && !paused;
    const elapsed = isRunning ? Math.max(0, (this.#lostAt ?? Date.now()) - this.#heardAt) : 0;
    return Math.max(0, Math.ceil((remaining - elapsed) / 1000));
  }

  setEntered(entered) {
    this.entered = entered;
    this.#changed();
  }

  /** While `signal` lasts, calls `draw` at each change, and `drawTime` more often. */
  drawWith(signal, draw, drawTime) {
    const drawAll = () => {
      draw();
      if (this.table) drawTime();
    };
    this.addEventListener("change", drawAll, { signal });
    addEventListener("languagechange", drawAll, { signal });
    repeat(TICK_MS, signal, () => this.table && drawTime());
    wordTroubleWith((trouble) => this.#describe(trouble));
    signal.addEventListener("abort", () => wordTroubleWith());
    drawAll();
  }

  #describe(trouble) {
    if (this.table?.status === "over" && channel.isDown) return "";
    return trouble === "closed"
      ? t("The tournament is paused. It goes on when the organiser is back.")
      : describeTrouble(trouble);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
