// What a finished quick match did to the player's rating.

import { channel } from "../net/channel.js";
import { saved } from "../storage.js";
import { t } from "../text/language.js";
import { describeStanding } from "../text/wording.js";

/** Resolves to a function that says it in the language of the moment, or to null. */
export async function lookUpRating(review, mark, signal) {
  const side = review?.summary?.players.find((player) => player.mark === mark);
  if (!side) return null;
  if (review.summary.result.reason === "called_off") return () => t("Your rating is unchanged.");
  if (side.rating == null) {
    return review.steps.length < 2 ? () => t("Not rated: both players have to move first.") : null;
  }
  const { variant } = review.summary.rules;
  const request = { type: "top", secret: saved.secret, limit: 1, variant };
  const ranking = await channel.askUntilAnswered(request, signal);
  const standing = { rating: side.rating, rank: ranking?.own?.rank };
  return () => describeStanding(standing, side.rating_change);
}
