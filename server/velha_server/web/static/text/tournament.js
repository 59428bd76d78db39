// A tournament in sentences.

import { t, tPlural } from "./language.js";
import { reading, span } from "./times.js";
import { describeRules, localName } from "./wording.js";

export const describeFormat = ({ rules, minutes }) =>
  t("{rules}, for {time}", { rules: describeRules(rules), time: span(minutes * 60) });

/** With null for `seconds`, the time is left out, for a screen that shows it by itself. */
export function describeStage({ status, paused, count }, seconds) {
  if (status === "waiting") {
    return count ? tPlural(
      "{count} player is waiting for the start.",
      "{count} players are waiting for the start.",
      count,
    ) : t("Nobody has come yet.");
  }
  if (status === "over") return t("The tournament has ended.");
  const time = seconds !== null && t("{time} left.", { time: reading(seconds) });
  const news = (paused && t("Paused: some players' way in is down."))
    || (status === "finishing" && t("Last games: no new ones start."));
  return [news, time].filter(Boolean).join(" ")
    || tPlural("{count} player", "{count} players", count);
}

export function describePlace({ status, you, count }) {
  if (!you) return "";
  if (status === "waiting") return t("You are in, {name}.", { name: localName(you.name) });
  return t("{rank} of {count}", { rank: ordinal(you.rank), count });
}

/** What a player is waiting for. */
export function describeNextStep({ status, you, games = [] }) {
  const game = games.at(-1);
  if (status === "over") return "";
  if (game?.status === "starting") {
    const details = { mark: game.mark, name: localName(game.opponent) };
    return t("Get ready: you are {mark} against {name}.", details);
  }
  if (you.resting) return t("You are on a break.");
  if (status === "waiting") return t("Keep this page open. Your games start by themselves.");
  return status === "playing" && !you.playing ? t("Finding you an opponent...") : "";
}

export function describeOwnGame({ status, opponent }) {
  const details = { name: localName(opponent) };
  return {
    won: t("You beat {name}.", details),
    lost: t("You lost to {name}.", details),
    drawn: t("You drew with {name}.", details),
  }[status] ?? t("Your game with {name} was called off.", details);
}

export function describePresence({ online, playing, resting }) {
  if (!online) return t("offline");
  return resting && !playing ? t("on a break") : "";
}

export const describePoints = (points) =>
  (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

function ordinal(n) {
  const ending = { 1: t("{n}st", { n }), 2: t("{n}nd", { n }), 3: t("{n}rd", { n }) }[n % 10];
  return (![11, 12, 13].includes(n % 100) && ending) || t("{n}th", { n });
}
