// The home screen's lists: what each one shows, and when it is asked for.

import { go, roomUrl, tournamentUrl } from "../address.js";
import { $, write } from "../dom.js";
import { checkStanding } from "../name.js";
import { channel } from "../net/channel.js";
import { openReview } from "../review.js";
import { drawInEachLanguage } from "../screens.js";
import { hasSeatIn } from "../seats.js";
import { saved } from "../storage.js";
import { t, tPlural } from "../text/language.js";
import { span } from "../text/times.js";
import {
  describeDate, describeRules, describeStanding, labelOf, outcome, versus,
} from "../text/wording.js";
import { repeat } from "../timers.js";
import { openLiveGame } from "./live-game.js";
import { openOpenGames } from "./open-games.js";
import { openPagedList } from "./paged-list.js";
import { RowList } from "./row-list.js";

const REFRESH_MS = 5000;
const SLOW_LIST_TICKS = 3; // Ratings and last games change less often, and cost the server more.

export function openLists(signal) {
  const { secret } = saved;
  let hasAnswer = false;
  let ticks = 0;
  function drawNoRooms() {
    const none = hasAnswer ? t("None right now.") : "";
    write($("no-rooms"), channel.isDown ? t("Not known while the server is out of reach.") : none);
  }

  const liveGame = openLiveGame(signal);
  const tournaments = openTournamentList(signal);
  const rooms = openPagedList("rooms", signal, {
    request: { type: "list" }, field: "rooms", count: 10, toItem: roomItem, isAlwaysShown: true,
    onAnswer(answer) {
      tournaments.update(answer.tournaments ?? [], { isAsked: !hasAnswer });
      liveGame.offer(answer);
      hasAnswer = true;
      drawNoRooms();
    },
  });
  const games = openPagedList("history", signal, {
    request: { type: "history", secret }, field: "games", count: 5, toItem: gameItem,
  });
  const ratings = [
    openRatings("classic", "top", $("own-rating"), signal),
    openRatings("ultimate", "ultimate-top", $("own-ultimate-rating"), signal),
  ];
  const seats = openOpenGames(signal, () => refresh(games, ...ratings));
  const all = [{ refresh: checkStanding, redraw() {} }, seats, rooms, games, ...ratings];

  const refresh = (...lists) => Promise.all(lists.map((list) => list.refresh()));
  const redraw = (...lists) => lists.forEach((list) => list.redraw());
  drawInEachLanguage(signal, drawNoRooms);
  refresh(...all);
  repeat(REFRESH_MS, signal, async () => {
    if (document.hidden) return;
    await (++ticks % SLOW_LIST_TICKS ? refresh(seats, rooms) : refresh(...all));
    if (!signal.aborted) redraw(games, ...ratings); // They may have waited for a finger to lift.
  });
  let wasDown = channel.isDown;
  channel.listen("status", () => {
    if (wasDown && !channel.isDown) refresh(...all);
    wasDown = channel.isDown;
    if (wasDown) {
      // Who waits in a room, and whose clock runs, is soon untrue. Games and ratings stay true.
      hasAnswer = false;
      for (const list of [seats, liveGame, tournaments, rooms]) list.clear();
    }
    drawNoRooms();
  }, signal);
  const refreshIfSeen = () => document.hidden || refresh(...all);
  document.addEventListener("visibilitychange", refreshIfSeen, { signal });
  addEventListener("languagechange", () => redraw(...all), { signal });
}

/** They come with the public rooms. */
function openTournamentList(signal) {
  const list = new RowList($("tournaments"));
  let shown = [];
  function update(tournaments, options) {
    shown = tournaments;
    list.update(shown.map(tournamentItem), options);
  }
  addEventListener("languagechange", () => update(shown), { signal });
  return { update, clear: () => update([], { isAsked: true }) };
}

function openRatings(variant, id, ownLine, signal) {
  let own = null;
  const drawOwn = () => write(ownLine, own ? describeStanding(own) : "");
  addEventListener("languagechange", drawOwn, { signal });
  return openPagedList(id, signal, {
    request: { type: "top", secret: saved.secret, variant },
    field: "players",
    count: 5,
    toItem: standingItem,
    onAnswer(answer) {
      own = answer.own;
      drawOwn();
    },
  });
}

function roomItem({ room, status, rules, players }) {
  const isWatching = status !== "waiting" && !hasSeatIn(room);
  const action = isWatching ? t("Watch") : t("Join");
  return {
    key: room,
    title: versus(players),
    detail: describeRules(rules),
    action: hasSeatIn(room) ? t("Return") : action,
    onclick: () => go(roomUrl(room, { isWatching })),
  };
}

function tournamentItem({ tournament, status, rules, minutes, remaining_ms, count }) {
  const stage = status === "waiting"
    ? t("{time}, not started yet.", { time: span(minutes * 60) })
    : t("{time} left.", { time: span(Math.max(1, Math.ceil(remaining_ms / 60_000)) * 60) });
  return {
    key: tournament,
    title: describeRules(rules),
    detail: `${tPlural("{count} player", "{count} players", count)} · ${stage}`,
    action: t("Join"),
    onclick: () => go(tournamentUrl(tournament)),
  };
}

function gameItem(game) {
  return {
    key: `${game.room} ${game.game}`,
    title: versus(game.players),
    detail: `${outcome(game)} · ${describeDate(game.ended_at)}\n${describeRules(game.rules)}`,
    action: t("Review"),
    onclick: () => openReview(game.room, game.game),
  };
}

function standingItem(standing, index) {
  const { rank, rating, you } = standing;
  const title = `${rank}. ${labelOf(standing)}`;
  return { key: index, title, detail: you ? t("you") : "", value: String(rating) };
}
