// What a review says: of the game, of the reader's place in it, and of moves that it cannot take.

import {
  describeFindings, describeLead, describeMistake, describeReason, mistakeFlag,
} from "../text/analysis.js";
import { t, tPlural } from "../text/language.js";
import { boardNews } from "../text/ultimate.js";
import {
  describeDate, describeRules, explain, labelOf, lastMove, verdict,
} from "../text/wording.js";

const NAMELESS = ["X", "O"].map((mark) => ({ mark, name: mark })); // Who plays a pasted game.

const sentences = (...parts) => parts.filter(Boolean).join(" ");

export const writeMoves = (steps) => steps.map(({ cell }) => cell.join("")).join(" ");

export const nameSides = (players) =>
  players.map((player) => `${labelOf(player)} (${player.mark})`).join(" × ");

/** What a mistake's line shows. It is a proof only of what has been proved. */
export function nameLine({ before, after, instead, line: [{ mark }] }) {
  if (instead && before === "win") return t("How {mark} could have won", { mark });
  if (!instead && after === "loss") return t("How {mark} wins", { mark });
  return instead ? t("The better move") : t("The likely reply");
}

/** How the game ended, and what the analysis has found, or how far it has come. */
export function describeStudy(game, { isDown, status }) {
  const { steps, verdicts, findings, refusal, result, players = NAMELESS } = game;
  const ending = result && verdict(result, players);
  if (findings) return sentences(ending, describeFindings(findings));
  if (refusal) return sentences(ending, explainStudy(refusal));
  if (status === "closed") return sentences(ending, t("Its host has quit, so it is not analysed."));
  if (isDown || !steps) return sentences(ending, t("Waiting for the server…"));
  return sentences(ending, tPlural(
    "Analysing: {done} of {count} move.", "Analysing: {done} of {count} moves.",
    steps.length, { done: verdicts.length },
  ));
}

export function describeStep({ game, number, depth, step, mistake, result }) {
  const { rules, players = NAMELESS, verdicts, ended_at } = game;
  const ending = result && verdict(result, players);
  if (!step) {
    const facts = [describeRules(rules), ended_at && describeDate(ended_at), ending];
    return facts.filter(Boolean).join(" · ");
  }
  const position = { ...step, last: step.cell, players };
  if (depth) return describeLineStep(mistake, depth, boardNews(position));
  const reason = mistake && describeReason(mistake, step, rules);
  const played = t("Move {number}: {text}", { number, text: reason || lastMove(position) });
  if (mistake) return sentences(played, describeMistake(mistake));
  const judged = verdicts[number - 1];
  return sentences(played, boardNews(position), ending || (judged && describeLead(judged)));
}

function describeLineStep(mistake, depth, news) {
  const { line } = mistake;
  const { mark, cell: [row, col] } = line[depth - 1];
  return sentences(
    `${nameLine(mistake)} (${depth}/${line.length}):`,
    t("{mark} plays row {row}, column {col}.", { mark, row, col }),
    news,
  );
}

export function describeMoment(number, place) {
  const [{ steps, rules }, mistake] = [place.game, place.mistakeAt(number)];
  const text = describeReason(mistake, steps[number - 1], rules) || describeMistake(mistake);
  return t("Move {number}: {text}", { number, text });
}

export function labelMove(number, place) {
  if (!number) return t("Start");
  const [{ mark, cell }, mistake] = [place.game.steps[number - 1], place.mistakeAt(number)];
  return `${number}. ${mark} ${cell.join(" ")}${mistake ? ` · ${mistakeFlag(mistake)}` : ""}`;
}

export function explainStudy(refusal) {
  const { code, reason, step, typed } = refusal;
  if (code === "bad_message") return t("That cannot be read as a game.");
  if (code !== "bad_moves") return explain(refusal);
  const move = { number: step, typed };
  return {
    no_moves: t("There are no moves in that. Write them as in 11 01 00."),
    unreadable: t("Move {number}, {typed}, is not a row and a column, such as 12.", move),
    out_of_range: t("Move {number}, {typed}, is off the board.", move),
    occupied: t("Move {number}, {typed}, is in a cell that is taken.", move),
    wrong_board: t("Move {number}, {typed}, is not in a board that may be played.", move),
    not_playing: t("Move {number}, {typed}, comes after the end of the game.", move),
  }[reason] ?? refusal.message;
}
