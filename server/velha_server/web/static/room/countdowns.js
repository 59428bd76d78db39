// The clocks, and the wait to claim a game or call it off. They stand still once the host has
// closed the game. With any other trouble the server may still be counting, so they run on.

import { $, write } from "../dom.js";
import { channel } from "../net/channel.js";
import { t } from "../text/language.js";
import { lowSeconds, reading } from "../text/times.js";
import { repeat } from "../timers.js";

const TICK_MS = 200;
const VERDICT_MS = 2500;

export class Countdowns {
  #seat;
  #state;
  #heardAt;
  #pausedAt = null;

  constructor(seat, signal) {
    this.#seat = seat;
    repeat(TICK_MS, signal, () => this.#draw());
    channel.listen("status", () => {
      if (channel.status === "closed") this.#pausedAt ??= Date.now();
      this.#draw();
    }, signal);
  }

  update(state) {
    // Not `performance.now()`, which stops while a phone sleeps.
    [this.#state, this.#heardAt, this.#pausedAt] = [state, Date.now(), null];
    this.#draw();
  }

  get #opponent() {
    return this.#seat === null ? null : this.#state.players[1 - this.#seat];
  }

  #secondsOf(ms) {
    const elapsed = Math.max(0, (this.#pausedAt ?? Date.now()) - this.#heardAt);
    return ms == null ? null : Math.max(0, Math.ceil((ms - elapsed) / 1000));
  }

  #draw() {
    if (!this.#state) return;
    const { rules, remaining_ms: remaining, players, turn } = this.#state;
    const isPaused = this.#pausedAt !== null;
    const left = this.#secondsOf(remaining);
    // A server that can be heard ends the game within two seconds of the deadline.
    const isOverdue = Date.now() - this.#heardAt > remaining + VERDICT_MS;
    const doubt = !isPaused && (channel.isDown || isOverdue) ? "?" : "";
    const isTimed = left !== null && !rules.time;
    const time = isTimed ? reading(left) : "";
    write($("clock"), time && (isPaused ? t("{time} paused", { time }) : time + doubt));
    $("clock").classList.toggle("paused", isPaused);
    $("clock").classList.toggle("hurry", isTimed && left <= lowSeconds(rules) && !isPaused);

    $("totals").toggleAttribute("hidden", !rules.time || players.length < 2);
    players.forEach(({ mark, time_ms: total = 0 }, seat) => {
      const isRunning = left !== null && mark === turn;
      const seconds = isRunning ? left : Math.ceil(total / 1000);
      const line = $("totals").children[seat];
      write(line, `${mark} ${reading(seconds)}${isRunning ? doubt : ""}`);
      line.classList.toggle("running", isRunning && !isPaused);
      line.classList.toggle("hurry", seconds <= lowSeconds(rules));
    });
    this.#drawClaim();
  }

  #drawClaim() {
    const { call_off_in_ms: callOff, claim_in_ms: claim } = this.#opponent ?? {};
    const wait = channel.status === "closed" ? null : this.#secondsOf(callOff ?? claim);
    const isDue = this.#state.players[this.#seat]?.can.includes("claim");
    const details = { seconds: Math.max(1, wait) }; // Only the server says when the wait is over.
    const labels = callOff == null
      ? [t("Claim the win in {seconds} s", details), t("Claim the win")]
      : [t("Call off the game in {seconds} s", details), t("Call off the game")];
    $("claim").toggleAttribute("hidden", wait === null);
    $("claim").toggleAttribute("disabled", !isDue);
    write($("claim"), labels[Number(Boolean(isDue))]);
    if ($("claim").dataset.purpose !== labels[1]) $("claim").dataset.purpose = labels[1];
  }
}
