// The choices for a new game: which one, the computer's level, and the options under them.

import { $, element, write } from "../dom.js";
import { LEVELS, botAt, describeLevel, ladderOf, reachedLevel } from "../levels.js";
import { NAMED_GAMES, usualLine } from "../rules.js";
import { drawInEachLanguage } from "../screens.js";
import { t } from "../text/language.js";
import { nameClock } from "../text/times.js";
import { describeRules } from "../text/wording.js";
import { drawTiles } from "./tiles.js";

const [MINUTE, HOUR, DAY] = [60, 60 * 60, 24 * 60 * 60];
const CLOCKS = [
  {},
  ...[[60, 1], [180, 2], [300, 0], [600, 5]].map(([time, increment]) => ({ time, increment })),
  ...[10, 30, MINUTE, 5 * MINUTE, 12 * HOUR, DAY, 3 * DAY].map((clock) => ({ clock })),
];

const fields = $("create").elements;
const isUltimate = () => fields.game.value === "ultimate";

$("ladder").append(...LEVELS.map((_, index) => {
  const choice = element("input", { type: "radio", name: "bot", value: index + 1 });
  return element("label", {}, choice, index + 1);
}));

export function openOptions(signal) {
  let ladder = null;

  function draw() {
    fitLineToBoard();
    const rules = chosenRules();
    if (ladder !== ladderOf(rules)) fields.bot.value = reachedLevel(rules);
    ladder = ladderOf(rules);
    write($("level-name"), describeLevel(Number(fields.bot.value), rules));
    // The options may be folded away, so what they come to is always in sight.
    const chosen = [describeRules(rules), fields.public.checked && t("public")];
    write($("chosen"), chosen.filter(Boolean).join(", "));
  }

  $("create").onchange = ({ target }) => {
    if (target.name === "game") {
      fields.size.value = NAMED_GAMES[target.value].size;
      [fields.line.value, fields.diagonals.value] = ["", "both"];
    }
    draw();
    if (["size", "line", "diagonals"].includes(target.name)) lightTile();
  };
  drawInEachLanguage(signal, () => {
    CLOCKS.forEach((clock, index) => {
      fields.clock.options[index] ??= new Option();
      write(fields.clock.options[index], nameClock(clock) || t("No limit"));
    });
    drawTiles();
    draw();
  });
}

/** The fields of a `create`. */
export function chosenOptions({ isAgainstBot }) {
  const rules = chosenRules();
  const bot = isAgainstBot ? botAt(Number(fields.bot.value), rules) : null;
  return { ...rules, bot, public: fields.public.checked };
}

function chosenRules() {
  const size = Number(fields.size.value);
  const line = Number(fields.line.value) || usualLine(size);
  return {
    ...(isUltimate() ? NAMED_GAMES.ultimate : { size, line, diagonals: fields.diagonals.value }),
    ...CLOCKS[fields.clock.selectedIndex],
  };
}

/** A tile is lit only while the form would start the game that it names. */
function lightTile() {
  const rules = chosenRules();
  for (const game of fields.game) {
    const isSame = ladderOf(NAMED_GAMES[game.value]) === ladderOf(rules);
    game.checked = isSame && rules.diagonals === "both";
  }
}

function fitLineToBoard() {
  const { size, line, diagonals } = fields;
  for (const field of [size, line, diagonals]) field.parentElement.hidden = isUltimate();
  for (const option of line.options) option.disabled = Number(option.value) > Number(size.value);
  const isTooLong = line.selectedOptions[0].disabled;
  if (isTooLong) line.value = "";
  const news = t("That many in a row do not fit this board, so the number is automatic now.");
  write($("adjusted"), isTooLong ? news : "");
}
