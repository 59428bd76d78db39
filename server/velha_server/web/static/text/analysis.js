// An analysis in words, which tell what is proved from what is estimated.

import { t } from "./language.js";

const EVEN = 10; // A lead up to this is too small to mention.
const CLEAR = 50;

export function describeMistake({ before, after, better: [row, col] }) {
  const proved = {
    "draw loss": t("That turned a draw into a loss."),
    "win draw": t("That turned a win into a draw."),
    "win loss": t("That turned a win into a loss."),
    "win open": t("That passed up a forced win."),
  }[`${before} ${after}`];
  if (proved) return `${proved} ${t("Row {row}, column {col} was better.", { row, col })}`;
  const verdict = after === "loss" ? t("That lost by force.") : t("Probably a mistake.");
  return `${verdict} ${t("Row {row}, column {col} seems better.", { row, col })}`;
}

export const mistakeFlag = ({ before, after }) =>
  (before === "win" || after === "loss" ? t("mistake") : t("doubtful"));

export function describeLead({ lead, proved }) {
  const mark = lead > 0 ? "X" : "O";
  if (proved) return lead ? t("{mark} wins by force.", { mark }) : t("Best play draws.");
  if (Math.abs(lead) <= EVEN) return t("Estimate: about even.");
  if (Math.abs(lead) < CLEAR) return t("Estimate: {mark} stands better.", { mark });
  return t("Estimate: {mark} stands much better.", { mark });
}
