// Ultimate's small boards, in words. They are numbered from 0 to 8, in reading order.

import { t } from "./language.js";

export const boardOf = ([row, col]) => 3 * Math.floor(row / 3) + Math.floor(col / 3);
/** The small board that a move here points to. */
export const targetOf = ([row, col]) => 3 * (row % 3) + (col % 3);
export const isAmong = (cells, place) => Boolean(cells?.some((cell) => `${cell}` === `${place}`));

export const boardName = (number) => [
  t("top left"), t("top middle"), t("top right"),
  t("middle left"), t("centre"), t("middle right"),
  t("bottom left"), t("bottom middle"), t("bottom right"),
][number];

export function whereToPlay({ legal }) {
  const [first, ...others] = new Set(legal.map(boardOf));
  if (others.length) return t("Play in any open board.");
  return t("Play in the {board} board.", { board: boardName(first) });
}

export function consequence({ freeing }, place) {
  if (isAmong(freeing, place)) return t("It gives them a free choice.");
  return t("It sends them to the {board} board.", { board: boardName(targetOf(place)) });
}

export function whyWrong({ last, boards }, [row, col]) {
  if (boards.join("")[targetOf(last)] !== ".") {
    return t("That small board is already won or full; try row {row}, column {col}.", { row, col });
  }
  const details = { board: boardName(targetOf(last)), row, col };
  return t("The last move sends you to the {board} board; try row {row}, column {col}.", details);
}

/** What a screen reader adds to a cell's row, column and mark. */
export function describeCell(position, place) {
  const number = boardOf(place);
  const details = { board: boardName(number), mark: position.boards.join("")[number] };
  if (details.mark === "-") return t("{board} board, full", details);
  if (details.mark !== ".") return t("{board} board, won by {mark}", details);
  if (!isAmong(position.legal, place)) return t("{board} board", details);
  return `${t("{board} board, playable.", details)} ${consequence(position, place)}`;
}

/** Says so if the last move closed its small board. */
export function boardNews({ last, boards }) {
  if (!last || !boards) return "";
  const details = { board: boardName(boardOf(last)), mark: boards.join("")[boardOf(last)] };
  if (details.mark === "-") return t("The {board} board is full.", details);
  return details.mark === "." ? "" : t("{mark} has won the {board} board.", details);
}
