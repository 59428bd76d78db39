// The computer's levels, and the one that the player has reached in each game.

import { isSolved } from "./rules.js";
import { saved } from "./storage.js";
import { t } from "./text/language.js";

/** What the server calls levels 1 to 8. */
export const LEVELS = ["easy", "2", "3", "medium", "5", "6", "7", "hard"];

/** Where best play is known, the top level has it, and goes by the name that says so. */
export const botAt = (level, rules) =>
  (level === LEVELS.length && isSolved(rules) ? "perfect" : LEVELS[level - 1]);

export const levelOfBot = (bot) => (bot === "perfect" ? LEVELS.length : LEVELS.indexOf(bot) + 1);

export function describeLevel(number, rules) {
  const names = { easy: t("easy"), medium: t("medium"), hard: t("hard"), perfect: t("perfect") };
  const name = names[botAt(number, rules)];
  return t("Level {number}", { number }) + (name ? ` (${name})` : "");
}

/** Games that differ only in their clocks or diagonals share a level. */
export const ladderOf = ({ variant, size, line }) =>
  (variant === "ultimate" ? variant : `${size}/${line}`);

/** From 1 to 8. */
export function reachedLevel(rules) {
  const level = saved.levels?.[ladderOf(rules)];
  return Number.isInteger(level) && LEVELS[level - 1] ? level : 1;
}

/** The `bot` that played a game. Failing that, one that is strong enough to punish a mistake. */
export function botToPractise({ rules, players = [] }) {
  const named = ({ name }) => name.match(/^(?:Level )?(\w+) bot$/)?.[1].toLowerCase();
  const played = Math.max(0, ...players.map(named).map(levelOfBot));
  return botAt(played || Math.max(reachedLevel(rules), levelOfBot("medium")), rules);
}

export function rememberLevel(rules, level) {
  if (level !== reachedLevel(rules)) saved.levels = { ...saved.levels, [ladderOf(rules)]: level };
}
