// The dialog that asks for another kind of game, or another level, in the same room.

import { $, element, isAccepted, write } from "../dom.js";
import { LEVELS, botAt, describeLevel, reachedLevel } from "../levels.js";
import { NAMED_GAMES, usualLine } from "../rules.js";
import { t } from "../text/language.js";
import { describeRules } from "../text/wording.js";

const OTHER_GAMES = [4, 5, 7, 8].map((size) => ({ size, line: usualLine(size) }));

/** The fields of a `rematch` that name the game with these rules. */
export const gameOf = ({ variant = "classic", size, line, diagonals = "both" }) =>
  ({ variant, size, line, diagonals });

/** Resolves to the fields of a `rematch`, or to null. `bot` is the opponent's level, if any. */
export async function askNextGame(rules, bot) {
  const choices = [...Object.values(NAMED_GAMES), ...OTHER_GAMES, rules].map(gameOf);
  const games = new Map(choices.map((game) => [describeRules(game), game]));
  const [game, level] = [$("next-rules"), $("next-level")];
  game.replaceChildren(...[...games.keys()].map((name) => element("option", {}, name)));
  game.value = describeRules(gameOf(rules));
  game.onchange = () => {
    const next = games.get(game.value);
    const names = LEVELS.map((_, index) => describeLevel(index + 1, next));
    level.replaceChildren(...names.map((name, index) => new Option(name, LEVELS[index])));
    level.selectedIndex = reachedLevel(next) - 1;
  };
  game.onchange();
  $("next-opponent").hidden = !bot;
  write($("propose"), bot ? t("Start a game") : t("Propose it"));
  if (!(await isAccepted($("next-game")))) return null;
  const chosen = games.get(game.value);
  return { ...chosen, bot: bot && botAt(level.selectedIndex + 1, chosen) };
}
