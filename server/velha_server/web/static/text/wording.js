// States and refusals as sentences.

import { t } from "./language.js";
import { describeClock, isCorrespondence } from "./times.js";

const LONG_NAME = 16;
// The blocks that Unicode keeps for such scripts, and the mark that stands for one.
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** A code that the page does not know gets the server's own message. */
export function explain(refusal) {
  const { code, message, reason, until, suggestion: [row, col] = [], retry_after } = refusal;
  const seconds = Math.ceil(retry_after ?? 1);
  if (reason === "paused" && retry_after) {
    return t("You may call the game off in {seconds} s.", { seconds });
  }
  if (code === "bad_token" && reason) return describeRemoval(reason);
  if (refusal.limit === "workers") return t("The computer is busy. Try again soon.");
  const sentences = {
    bad_message: t("That text has characters that cannot be sent."),
    bad_token: t("That room, or your seat in it, is no longer on the server."),
    banned: until
      ? t("The host has banned you from this server until {time}.", { time: describeDate(until) })
      : t("The host has banned you from this server."),
    name_taken: t("Someone in this tournament has that name. Choose another."),
    no_such_game: t("The server has no such finished game."),
    no_such_room: t("There is no such room here."),
    not_allowed: whyNotAllowed(reason, seconds),
    not_playing: t("No game is in play."),
    not_seated: t("You are watching; only players can do that."),
    not_your_turn: t("It is not your turn."),
    occupied: t("That cell is taken; try row {row}, column {col}.", { row, col }),
    offline: t("There is no connection, so that was not sent."),
    rate_limited: t("That is too fast; wait {seconds} s.", { seconds }),
    server_full: t("The server is full. Try again later."),
    stale: t("The game moved on before that arrived."),
    tournament_full: t("The tournament is full."),
    unanswered: t("The connection dropped, and that may not have arrived."),
    unavailable: t("The server cannot save right now. Try again in a moment."),
  };
  return Object.hasOwn(sentences, code) ? sentences[code] : message;
}

function whyNotAllowed(reason, seconds) {
  return {
    already_offered: t("You offered a draw not long ago. Play on for now."),
    game_not_over: t("A rematch comes after the game has ended."),
    no_new_rooms: t("This address is for one game. The link that you were sent leads to it."),
    not_playing: t("No game is in play."),
    nothing_to_undo: t("There is no move of yours to take back."),
    opponent_left: t("Your opponent has left."),
    opponent_online: t("Your opponent is here, so there is nothing to claim."),
    paused: t("The game is paused until your opponent is back."),
    quick_match: t("A quick match is rated, so it keeps its game."),
    too_few: t("A tournament needs two players to start."),
    tournament_over: t("The tournament has ended."),
    too_soon: t("You may claim the win in {seconds} s.", { seconds }),
  }[reason] ?? t("That is not possible right now.");
}

export function describeRemoval(cause) {
  return {
    banned: t("A ban took away your seat in this room."),
    closed: t("The server's host has closed this room."),
    organiser: t("The organiser has removed you from the tournament."),
    erased: t("Your name, rating and seats were erased from this server."),
  }[cause] ?? t("That room, or your seat in it, is no longer on the server.");
}

/** Why this player's seat was taken away, or the room closed. */
export function describeRemovalIn({ players, result }, mySeat) {
  const isClosed = players.some(({ removed }) => removed === "closed");
  if (isClosed) return describeRemoval("closed");
  const { removed } = players[mySeat] ?? {};
  if (removed) return describeRemoval(removed);
  const banned = result?.reason !== "banned" && players.find((each) => each.removed === "banned");
  return banned ? t("{name} was banned.", { name: localName(banned.name) }) : "";
}

/** Why the game in play stands still, or may. */
export function describeAbsence({ paused, players, rules, turn }) {
  if (paused) {
    return {
      address_lost: t("Paused: the host lost its network address."),
      host_stopped: t("Paused: the host's server was stopped."),
      link_lost: t("Paused: the host's link was lost, or has changed."),
      player_away: t("Paused: the game began with a player away."),
      relay_lost: t("Paused: the host lost the broker."),
      server_stopped: t("Paused: the server was restarted."),
    }[paused] ?? t("Paused.");
  }
  const absent = turn && players.find((player) => presence(player, rules));
  return absent ? t("{name} is offline.", { name: shortName(absent.name) }) : "";
}

export function describeWait({ paused, rules, tournament, ply, turn }) {
  if (tournament && turn && ply < 2 && !paused) return t("Each first move has 20 seconds.");
  const waitsForBoth = paused && (rules.clock || rules.time) && !isCorrespondence(rules);
  return waitsForBoth ? t("The clock starts when both players are here.") : "";
}

export function describeTroubleInRoom(cause, { players, remaining_ms, status }, isPlayer) {
  if (cause === "down" && isPlayer && remaining_ms !== null) {
    return `${describeTrouble(cause)} ${t("Your time may be running.")}`;
  }
  if (cause !== "closed") return describeTrouble(cause);
  if (players.some((player) => player.left)) return t("The room has closed.");
  if (status !== "over") return t("The host has closed the game. It goes on when they resume.");
  return isPlayer
    ? t("The host has closed the room for now. This link brings you back, with the score.")
    : t("The host has closed the room for now.");
}

export function describeTrouble(cause) {
  const sentences = {
    down: navigator.onLine
      ? t("Connection lost; reconnecting.")
      : t("This device is offline; waiting for the network."),
    slow: t("Waiting for the server…"),
    unavailable: t("The server cannot save right now; trying again."),
  };
  return sentences[cause] ?? "";
}

export function describeRules(rules) {
  const { size, line, diagonals, variant } = rules;
  const inARow = t("{size}×{size}, {line} in a row", { size, line });
  const parts = [variant === "ultimate" ? t("Ultimate") : inARow];
  if (diagonals === "main") parts.push(t("main diagonal only"));
  return [...parts, describeClock(rules)].filter(Boolean).join(", ");
}

export function describeDate(unixSeconds) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return new Date(unixSeconds * 1000).toLocaleString(document.documentElement.lang, style);
}

/** The server names its bots, and players who gave no name or were erased, in English. */
export function localName(name) {
  const number = name.match(/^Player ([12])$/)?.[1];
  if (number) return t("Player {number}", { number });
  const level = name.match(/^Level (\d) bot$/)?.[1];
  if (level) return t("Level {number} bot", { number: level });
  if (name === "(erased)") return t("(erased)");
  if (name === "Easy bot") return t("Easy bot");
  if (name === "Medium bot") return t("Medium bot");
  if (name === "Hard bot") return t("Hard bot");
  if (name === "Perfect bot") return t("Perfect bot");
  // Isolated, or it would reorder the numbers and names beside it.
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
}

/** A name as a list shows it, which tells a bot from a person. */
export const labelOf = ({ name, automated }) =>
  (automated ? t("{name} [bot]", { name: localName(name) }) : localName(name));

export const versus = (players) => players.map(labelOf).join(" × ");

/** Drops what a server refuses in a name or a chat line, and what only a paste brings along. */
export const tidyText = (text) =>
  text.replace(/\s+/g, " ").replace(/[\p{Bidi_Control}\p{Cc}]/gu, "").trim();

/** In a sentence, a long name would push the point out of sight. */
const shortName = (name) => localName(name.length > LONG_NAME ? name.split(" ")[0] : name);

const nameOfMark = (players, mark) => shortName(players.find((side) => side.mark === mark).name);

/** `myMark` is undefined for a watcher. */
export function headline({ status, turn, result, players }, myMark) {
  if (status === "waiting") return t("Waiting for an opponent…");
  if (result) return verdict(result, players, myMark);
  if (turn === myMark) return t("Your turn.");
  return t("Waiting for {name}.", { name: nameOfMark(players, turn) });
}

export function verdict({ winner, reason }, players, myMark) {
  if (!winner) {
    return {
      abandoned: t("This room was closed, with no winner."),
      agreed: t("It is a draw, by agreement."),
      banned: t("The game has no winner: both players were banned."),
      bell: t("It is a draw: the tournament has ended."),
      called_off: t("The game was called off, with no winner."),
      dead: t("It is a draw: no line was left."),
      full: t("It is a draw."),
    }[reason] ?? t("The game has no winner.");
  }
  if (myMark && winner !== myMark) {
    return {
      resign: t("You lose: you resigned."),
      timeout: t("You lose: you ran out of time."),
      abandoned: t("You lose: you did not come back."),
      banned: t("You lose: you were banned."),
    }[reason] ?? t("You lose.");
  }
  const loser = { name: nameOfMark(players, winner === "X" ? "O" : "X") };
  const why = {
    resign: t("{name} resigned.", loser),
    timeout: t("{name} ran out of time.", loser),
    abandoned: t("{name} did not come back.", loser),
    banned: t("{name} was banned.", loser),
  }[reason];
  const name = nameOfMark(players, winner);
  return [winner === myMark ? t("You win!") : t("{name} wins.", { name }), why].join(" ").trim();
}

export function lastMove({ last, board, players }) {
  if (!last) return "";
  const [row, col] = last;
  const name = nameOfMark(players, board[row][col]);
  return t("{name} played row {row}, column {col}.", { name, row, col });
}

/** In a correspondence game, being away is the usual thing. */
export function presence({ left, quit, online }, rules) {
  if (left) return t("has left");
  if (isCorrespondence(rules)) return "";
  if (quit) return t("has quit for now");
  return online ? "" : t("is offline");
}

/** What the players ask of each other. A button shows one's own offer of a draw or a rematch. */
export function describeOffers({ players }, mySeat) {
  const sentences = players.map(({ name, draw, rematch, proposal }, seat) => {
    const details = { name: shortName(name), game: proposal && describeRules(proposal) };
    if (seat === mySeat) return proposal && t("You proposed {game}.", details);
    if (draw) return t("{name} offers a draw.", details);
    if (proposal) return t("{name} proposes {game}.", details);
    return rematch && t("{name} wants a rematch.", details);
  });
  // The opponent's comes first, since that is the one that "Accept" accepts.
  return (mySeat === 0 ? sentences.reverse() : sentences).filter(Boolean).join(" ");
}

const withChange = (text, change) =>
  (change == null ? text : `${text} (${change < 0 ? "" : "+"}${change})`);

export function outcome({ result: { winner, reason }, players, you, practice }) {
  if (practice) return t("practice");
  if (reason === "called_off") return t("called off");
  const decided = winner === you ? t("won") : t("lost");
  const change = players.find(({ mark }) => mark === you)?.rating_change;
  const isDraw = ["full", "agreed", "dead", "bell"].includes(reason);
  const undecided = isDraw ? t("draw") : t("no winner");
  return withChange(winner ? decided : undecided, change);
}

export function describeStanding({ rating, rank }, change) {
  const details = { rating: withChange(rating, change), rank };
  if (!rank) return t("Your rating is {rating}.", details);
  return t("Your rating is {rating}, rank {rank}.", details);
}
