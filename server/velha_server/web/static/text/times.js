// Times and clocks, as people say them. The terminal passes the same table of cases.

import { t, tPlural } from "./language.js";

const [MINUTE, HOUR, DAY] = [60, 60 * 60, 24 * 60 * 60];

export const isCorrespondence = ({ clock }) => clock >= HOUR;

export function span(seconds) {
  const [days, hours, minutes] = [seconds / DAY, (seconds % DAY) / HOUR, (seconds % HOUR) / MINUTE]
    .map(Math.floor);
  return [
    days && tPlural("{count} day", "{count} days", days),
    hours && `${hours} h`,
    minutes && `${minutes} min`,
    seconds % MINUTE && `${seconds % MINUTE} s`,
  ].filter(Boolean).join(" ");
}

/** What a clock shows. From an hour up it is rounded down, so that it promises no more. */
export function reading(seconds) {
  if (seconds >= HOUR) return span(seconds - (seconds % (seconds < 3 * HOUR ? MINUTE : HOUR)));
  return `${Math.floor(seconds / MINUTE)}:${String(seconds % MINUTE).padStart(2, "0")}`;
}

/** From here down, a player is warned. */
export function lowSeconds(rules) {
  if (rules.time) return Math.min(Math.max(Math.floor(rules.time / 8), 10), MINUTE);
  return isCorrespondence(rules) ? 5 * MINUTE : 5;
}

export function describeClock({ clock, time, increment }) {
  if (time && increment) return `${span(time)} + ${span(increment)}`;
  if (time) return t("{time} each", { time: span(time) });
  return clock ? t("{time} a move", { time: span(clock) }) : "";
}

/** For a list to choose from. */
export function nameClock(rules) {
  const details = { clock: describeClock(rules) };
  if (isCorrespondence(rules)) return t("Correspondence: {clock}", details);
  if (!rules.time) return details.clock;
  if (rules.time < 3 * MINUTE) return t("Bullet: {clock}", details);
  return rules.time < 10 * MINUTE ? t("Blitz: {clock}", details) : t("Rapid: {clock}", details);
}
