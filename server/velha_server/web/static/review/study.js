// Gets a game and its analysis from the server.

import { channel } from "../net/channel.js";
import { pause } from "../timers.js";

const MAX_MOVES_LENGTH = 1000;

let kept = null;

export const isReviewKept = (room, game) =>
  kept?.summary.room === room && kept.summary.game === game;

/** Fetches a game as soon as it ends, since a host's server stops when they quit. */
export async function keepReview(room, game, signal) {
  const answer = await channel.askUntilAnswered({ type: "replay", room, game }, signal);
  if (answer && !answer.code) kept = answer;
  return answer;
}

/** A text that is too long is cut to one that is refused, and does not close the connection. */
export const studyRequest = (source) =>
  ({ type: "study", ...source, moves: source.moves?.slice(0, MAX_MOVES_LENGTH + 1) });

/** Calls `onNews` with all that is known of the game, each time that grows, until it has `findings`
 *  or a `refusal`. `lesson` is an answer that the caller has already. */
export async function study(source, lesson, signal, onNews) {
  const { room, game } = source;
  const known = room && isReviewKept(room, game) ? kept : { ...lesson };
  if (known.steps) onNews(known);
  while (!known.findings) {
    // Only a replay names the players, and it does not wait for a search.
    const request = room && !known.steps ? { type: "replay", room, game } : studyRequest(source);
    const answer = await channel.askUntilAnswered(request, signal);
    if (!answer) return;
    if (!answer.code) onNews(Object.assign(known, answer));
    else if (answer.retry_after) await pause(1000 * answer.retry_after, signal);
    else return onNews({ ...known, refusal: answer });
  }
}
