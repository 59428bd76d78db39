// The options of a new game. Where one rules another out, the form says what it changed.

import { $, write } from "../dom.js";
import { drawInEachLanguage } from "../screens.js";
import { t } from "../text/language.js";

const fields = $("create").elements;

export function openOptions(signal) {
  $("create").onchange = adjust;
  drawInEachLanguage(signal, adjust);
}

export function chosenOptions() {
  return {
    size: Number(fields.size.value),
    line: Number(fields.line.value) || null,
    diagonals: fields.diagonals.value,
    clock: Number(fields.clock.value) || null,
    bot: fields.bot.value || null,
    public: fields.public.checked,
  };
}

function adjust() {
  const { size, line, bot } = fields;
  const changes = [];
  for (const option of line.options) option.disabled = Number(option.value) > Number(size.value);
  if (line.selectedOptions[0].disabled) {
    line.value = "";
    changes.push(t("That many in a row do not fit this board, so the number is automatic now."));
  }
  $("perfect").disabled = size.value !== "3";
  if ($("perfect").disabled && $("perfect").checked) {
    bot.value = "medium";
    changes.push(t("The perfect bot plays only on 3×3, so you will play the medium bot."));
  }
  write($("adjusted"), changes.join(" "));
}
