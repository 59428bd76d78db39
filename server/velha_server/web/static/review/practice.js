// "Play from here": a practice game against the computer, from a place in a review.

import { ROOT, gameFields, go } from "../address.js";
import { $ } from "../dom.js";
import { botToPractise } from "../levels.js";
import { channel } from "../net/channel.js";
import { explainOnce } from "../rules.js";
import { writeMoves } from "./words.js";

export function offerPractice({ game, number, mistake, result }) {
  const { rules, steps } = game;
  $("play-on").disabled = channel.isDown || Boolean(result && !mistake);
  $("seat-kept").hidden = !history.state?.seat;
  $("play-on").onclick = async () => {
    if (!(await explainOnce(rules.variant)) || channel.isDown) return;
    const moves = writeMoves(steps.slice(0, mistake ? number - 1 : number));
    const start = { type: "create", ...gameFields(rules), moves, bot: botToPractise(game) };
    // By way of the home screen, which gives up no seat, and is where a refusal leaves the player.
    go(ROOT, { state: { start } });
  };
}
