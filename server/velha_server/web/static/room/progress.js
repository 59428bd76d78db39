// A player's way up the computer's levels.

import { LEVELS, levelOfBot, reachedLevel, rememberLevel } from "../levels.js";

const levelAgainst = ({ players }, seat) => seat !== null && levelOfBot(players[1 - seat]?.bot);

/** The level that this game has earned, if any. */
export function nextLevel(state, seat) {
  const level = levelAgainst(state, seat);
  const isBeaten = level && state.result?.winner === state.players[seat].mark && !state.practice;
  return isBeaten && level < LEVELS.length ? level + 1 : null;
}

export function noteProgress(state, seat) {
  const [level, next] = [levelAgainst(state, seat), nextLevel(state, seat)];
  if (state.practice) return; // "Play from here" may choose a level that has not been earned.
  if (level && !state.result) rememberLevel(state.rules, level);
  // A look at an old win must not undo what has been played since.
  else if (next && reachedLevel(state.rules) === level) rememberLevel(state.rules, next);
}
