// The place for what waits on an answer: an offer, or a game that nobody can win.

import { $, isInView, write } from "../dom.js";
import { notify } from "../messages.js";
import { t } from "../text/language.js";
import { describeOffers } from "../text/wording.js";

/** `answer` is the request that the player can accept it with: "draw", "rematch" or null. */
export function drawOffer(state, seat, answer) {
  const dead = state.dead && t("Nobody can complete a line any more.");
  const offers = dead || describeOffers(state, seat);
  const isDeclinable = answer === "draw" && !state.dead;
  const text = isDeclinable ? `${offers} ${t("A move declines it.")}` : offers;
  const isNew = text !== $("offer-text").textContent;
  write($("offer-text"), text);
  write($("review-offer"), offers);
  $("offer").classList.toggle("made", Boolean(text));

  $("accept").hidden = !answer;
  $("accept").dataset.purpose = text; // A tap that was aimed at one offer must not accept another.
  write($("accept"), state.dead ? t("End in a draw") : t("Accept"));
  const label = answer === "draw" ? t("Accept the draw") : t("Accept the rematch");
  $("accept").setAttribute("aria-label", state.dead ? t("End in a draw") : label);
  if (answer && isNew && !isInView($("offer"))) notify(offers);
}
