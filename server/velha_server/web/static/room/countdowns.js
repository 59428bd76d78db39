// The move's clock, and the wait to claim a game or call it off. Both stand still once the host has
// closed the game. With any other trouble the server may still be counting, so they run on.

import { $, write } from "../dom.js";
import { channel } from "../net/channel.js";
import { t } from "../text/language.js";
import { repeat } from "../timers.js";

const TICK_MS = 200;
const VERDICT_MS = 2500;
const HURRY_SECONDS = 5;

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
    const isPaused = this.#pausedAt !== null;
    const left = this.#secondsOf(this.#state.remaining_ms);
    const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    // A server that can be heard ends the game within two seconds of the deadline.
    const isOverdue = Date.now() - this.#heardAt > this.#state.remaining_ms + VERDICT_MS;
    const doubt = channel.isDown || isOverdue ? "?" : "";
    const reading = isPaused ? t("{time} paused", { time }) : time + doubt;
    write($("clock"), left === null ? "" : reading);
    $("clock").classList.toggle("paused", isPaused);
    $("clock").classList.toggle("hurry", left <= HURRY_SECONDS && !isPaused);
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
