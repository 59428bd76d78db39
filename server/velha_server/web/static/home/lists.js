// The home screen's lists: what each one shows, and when it is asked for.

import { go, roomUrl } from "../address.js";
import { $, write } from "../dom.js";
import { channel } from "../net/channel.js";
import { openReview } from "../review.js";
import { saved } from "../storage.js";
import { t } from "../text/language.js";
import {
  describeDate, describeRules, describeStanding, localName, outcome, versus,
} from "../text/wording.js";
import { repeat } from "../timers.js";
import { openOpenGames } from "./open-games.js";
import { openPagedList } from "./paged-list.js";

const REFRESH_MS = 5000;

export function openLists(signal) {
  const { secret } = saved;
  const rooms = openPagedList("rooms", signal, {
    request: { type: "list" }, field: "rooms", count: 10, toItem: roomItem, isAlwaysShown: true,
  });
  const games = openPagedList("history", signal, {
    request: { type: "history", secret }, field: "games", count: 5, toItem: gameItem,
  });
  const ratings = [
    openRatings("classic", "top", $("own-rating"), signal),
    openRatings("ultimate", "ultimate-top", $("own-ultimate-rating"), signal),
  ];
  const seats = openOpenGames(signal, () => refresh(games, ...ratings));
  const all = [seats, rooms, games, ...ratings];

  const refresh = (...lists) => Promise.all(lists.map((list) => list.refresh()));
  const redraw = (...lists) => lists.forEach((list) => list.redraw());
  refresh(...all);
  repeat(REFRESH_MS, signal, async () => {
    if (document.hidden) return;
    await refresh(seats, rooms);
    if (!signal.aborted) redraw(games, ...ratings); // They may have waited for a finger to lift.
  });
  let wasDown = channel.isDown;
  channel.listen("status", () => {
    if (wasDown && !channel.isDown) refresh(...all);
    wasDown = channel.isDown;
  }, signal);
  const refreshIfSeen = () => document.hidden || refresh(...all);
  document.addEventListener("visibilitychange", refreshIfSeen, { signal });
  addEventListener("languagechange", () => redraw(...all), { signal });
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
  const isWatching = status !== "waiting";
  return {
    key: room,
    title: versus(players),
    detail: describeRules(rules),
    action: isWatching ? t("Watch") : t("Join"),
    onclick: () => go(roomUrl(room, { isWatching })),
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

function standingItem({ rank, name, rating, you }) {
  const title = `${rank}. ${localName(name)}`;
  return { key: rank, title, detail: you ? t("you") : "", value: String(rating) };
}
