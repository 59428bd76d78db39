// What the page tells of a game before a server has described it.

import { $, isAccepted } from "./dom.js";
import { saved } from "./storage.js";

/** The games that have a name, and a tile on the home screen. */
export const NAMED_GAMES = {
  classic: { size: 3, line: 3 },
  ultimate: { variant: "ultimate", size: 9, line: 3 },
  four: { size: 6, line: 4 },
  five: { size: 9, line: 5 },
};

/** How many in a row win if nobody says, as in `make_rules` on the server. */
export const usualLine = (size) => (size === 3 ? 3 : size <= 6 ? 4 : 5);

/** Whether best play is known in every position, as `Rules.is_solved` says on the server. */
export const isSolved = ({ size }) => size === 3;

/** Shows Ultimate's rules before a player's first game, while no clock runs. Resolves to false if
 *  they back out. */
export async function explainOnce(variant) {
  return variant !== "ultimate" || saved.knowsUltimate || showRules();
}

export async function showRules() {
  const isRead = await isAccepted($("rules"));
  if (isRead) saved.knowsUltimate = true;
  return isRead;
}
