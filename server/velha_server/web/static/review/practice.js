// "Play from here": a practice game against the computer, from a place in a review.

import { ROOT, gameFields, go } from "../address.js";
import { $, write } from "../dom.js";
import { botToPractise } from "../levels.js";
import { channel } from "../net/channel.js";
import { explainOnce } from "../rules.js";
import { t } from "../text/language.js";
import { writeMoves } from "./words.js";

export function offerPractice({ game, number, mistake, result }) {
  const { rules, steps } = game;
  $("play-on").disabled = channel.isDown || Boolean(result && !mistake);
  const played = steps.slice(0, mistake ? number - 1 : number);
  const side = t("From here you would play {mark}.", { mark: "XO"[played.length % 2] });
  const seat = history.state?.seat && t("Your seat is kept, with the score.");
  write($("practice-note"), $("play-on").disabled ? "" : [side, seat].filter(Boolean).join(" "));
  $("play-on").onclick = async () => {
    if (!(await explainOnce(rules.variant)) || channel.isDown) return;
    const moves = writeMoves(played);
    const start = { type: "create", ...gameFields(rules), moves, bot: botToPractise(game) };
    // By way of the home screen, which gives up no seat, and is where a refusal leaves the player.
    go(ROOT, { state: { start } });
  };
}
