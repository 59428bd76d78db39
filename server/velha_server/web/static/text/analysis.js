// An analysis in words, which tell what is proved from what is estimated.

import { t } from "./language.js";

const EVEN = 10; // A lead up to this is too small to mention.
const CLEAR = 50;

export function describeMistake({ before, after, better: [row, col] }) {
  const proved = {
    "draw loss": t("That turned a draw into a loss."),
    "win draw": t("That turned a win into a draw."),
    "win loss": t("That turned a win into a loss."),
  }[`${before} ${after}`];
  if (proved) return `${proved} ${t("Row {row}, column {col} was better.", { row, col })}`;
  if (before === "win") {
    return t("Row {row}, column {col} would have won by force; that move may not.", { row, col });
  }
  if (after === "loss") {
    const doubt = t("Row {row}, column {col} seems better, but may lose too.", { row, col });
    return `${t("That lost by force.")} ${doubt}`;
  }
  return `${t("Probably a mistake.")} ${t("Row {row}, column {col} seems better.", { row, col })}`;
}

/** A move is proved to be a mistake only if both what it had and what it left are. */
export const mistakeFlag = ({ before, after }) =>
  ([before, after].includes("open") ? t("doubtful") : t("mistake"));

export function describeLead({ lead, proved }) {
  const mark = lead > 0 ? "X" : "O";
  if (proved) return lead ? t("{mark} wins by force.", { mark }) : t("Best play draws.");
  if (Math.abs(lead) <= EVEN) return t("Estimate: about even.");
  if (Math.abs(lead) < CLEAR) return t("Estimate: {mark} stands better.", { mark });
  return t("Estimate: {mark} stands much better.", { mark });
}
