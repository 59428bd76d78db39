// An analysis in words, which tell what is proved from what is estimated.

import { t } from "./language.js";

const EVEN = 10; // A lead up to this is too small to mention.
const CLEAR = 50; // As in `findings` on the server.

export function describeMistake({ before, after, better: [row, col] }) {
  const proved = {
    "draw loss": t("That turned a draw into a loss."),
    "win draw": t("That turned a win into a draw."),
    "win loss": t("That turned a win into a loss."),
  }[`${before} ${after}`];
  if (proved) return `${proved} ${t("Row {row}, column {col} was better.", { row, col })}`;
  if (before === "win") {
    const cell = { row, col };
    return t("Row {row}, column {col} would have won by force; the move played may not.", cell);
  }
  if (after === "loss") {
    const doubt = t("Row {row}, column {col} seems better, but may lose too.", { row, col });
    return `${t("That allowed a forced win.")} ${doubt}`;
  }
  return `${t("Probably a mistake.")} ${t("Row {row}, column {col} seems better.", { row, col })}`;
}

/** What the player of a `step` did on the board. It is empty if the server names nothing known. */
export function describeReason({ reason }, { mark }, rules) {
  const who = { mark, other: mark === "X" ? "O" : "X", length: rules.line - 1 };
  return {
    missed_win: t("{mark} could have won at once.", who),
    missed_forced_win: t("{mark} had a forced win.", who),
    no_block: t("{mark} did not block {other}'s line.", who),
    open_line: t("{mark} let {other} make {length} in a row, open at both ends.", who),
    fork: t("{mark} let {other} make two threats at once.", who),
    leads_to_fork: t("{mark} let {other} build up to two threats at once.", who),
    sent_to_win: t("{mark} let {other} into a board that wins the game.", who),
    gave_board: t("{mark} sent {other} to a board that {other} could win.", who),
    free_choice: t("{mark} sent {other} to a closed board, so {other} could play anywhere.", who),
    missed_board: t("{mark} could have won a small board.", who),
  }[reason] ?? "";
}

export function describeFindings({ decider, behind: mark, from_start, proved }) {
  if (proved) return t("Move {number} decided the game.", { number: decider });
  if (decider) return t("Move {number} probably decided the game.", { number: decider });
  if (from_start) return t("No single move lost it: X had a forced win from the start.");
  if (mark) return t("The analysis finds no single move that lost it for {mark}.", { mark });
  return t("No move decided this game.");
}

export function describeHint({ cell: [row, col], reason }) {
  const why = {
    wins: t("It wins the game."),
    blocks: t("It blocks your opponent's line."),
    fork: t("It makes two threats at once."),
    forces_win: t("It leads to a forced win."),
    takes_board: t("It wins a small board."),
  }[reason] ?? "";
  return `${t("Hint: try row {row}, column {col}.", { row, col })} ${why}`.trim();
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
