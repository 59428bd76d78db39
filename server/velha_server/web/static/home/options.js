// The options of a new game. Where one rules another out, the form says what it changed.

import { $, write } from "../dom.js";
import { isSolved } from "../rules.js";
import { drawInEachLanguage } from "../screens.js";
import { t } from "../text/language.js";
import { nameClock } from "../text/times.js";

const [MINUTE, HOUR, DAY] = [60, 60 * 60, 24 * 60 * 60];
const CLOCKS = [
  {},
  ...[[60, 1], [180, 2], [300, 0], [600, 5]].map(([time, increment]) => ({ time, increment })),
  ...[10, 30, MINUTE, 5 * MINUTE, 12 * HOUR, DAY, 3 * DAY].map((clock) => ({ clock })),
];

const fields = $("create").elements;
const isUltimate = () => fields.game.value === "ultimate";

export function openOptions(signal) {
  $("create").onchange = ({ target }) => {
    if (target.name === "game") {
      fields.size.value = isUltimate() ? "9" : target.value;
      [fields.line.value, fields.diagonals.value] = ["", "both"];
    }
    adjust();
    // A tile is lit only while the form would start the game that it names.
    if (!["size", "line", "diagonals"].includes(target.name)) return;
    const { size, line, diagonals } = fields;
    for (const game of fields.game) {
      const hasLine = ["", game.dataset.line].includes(line.value);
      game.checked = game.value === size.value && hasLine && diagonals.value === "both";
    }
  };
  drawInEachLanguage(signal, () => {
    CLOCKS.forEach((clock, index) => {
      fields.clock.options[index] ??= new Option();
      write(fields.clock.options[index], nameClock(clock) || t("No limit"));
    });
    adjust();
  });
}

export function chosenOptions() {
  const board = {
    size: Number(fields.size.value),
    line: Number(fields.line.value) || null,
    diagonals: fields.diagonals.value,
  };
  return {
    ...(isUltimate() ? { variant: "ultimate" } : board),
    ...CLOCKS[fields.clock.selectedIndex],
    bot: fields.bot.value || null,
    public: fields.public.checked,
  };
}

function adjust() {
  const { size, line, diagonals, bot } = fields;
  const changes = [];
  for (const field of [size, line, diagonals]) field.parentElement.hidden = isUltimate();
  for (const option of line.options) option.disabled = Number(option.value) > Number(size.value);
  if (line.selectedOptions[0].disabled) {
    line.value = "";
    changes.push(t("That many in a row do not fit this board, so the number is automatic now."));
  }
  $("perfect").disabled = !isSolved({ size: Number(size.value) });
  if ($("perfect").disabled && $("perfect").checked) {
    bot.value = "hard";
    changes.push(t("The perfect bot plays only on 3×3, so you will play the hard bot."));
  }
  write($("adjusted"), changes.join(" "));
}
