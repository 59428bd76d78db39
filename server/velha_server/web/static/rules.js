// What the page tells of a game before a server has described it.

import { $, isAccepted } from "./dom.js";
import { saved } from "./storage.js";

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
