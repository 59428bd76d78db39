// What the server says has happened. The terminal passes the same table of cases.

import { t } from "../text/language.js";
import { localName } from "../text/wording.js";

/** On arriving there is no `before`, and what has been played on from is no longer news. A new name
 *  outlasts one move, since the opponent may have made that while this player was away. */
export function unseenEvents(before, { events = [], ply, result }, mySeat) {
  return events.filter((event) => {
    const isRename = event.kind === "renamed";
    // Someone who is met for the first time has had no other name here.
    if (isRename && event.seat !== mySeat && !before?.players[event.seat]) return false;
    if (!before) return isRename ? ply - event.ply <= 1 : event.ply === ply && !result;
    return !before.events?.some(({ seq }) => seq === event.seq);
  });
}

export function describeEvent({ kind, seat }, { players }, mySeat) {
  const details = { name: localName(players[seat].name), mark: players[seat].mark };
  const isMine = seat === mySeat;
  return {
    taken_back: t("Move taken back. This game is left out of the score."),
    draw_declined: isMine
      ? t("Your move declined the draw.")
      : t("{name} declined the draw.", details),
    renamed: isMine
      ? t("The server's host has named you {name}.", details)
      : t("The server's host has renamed {mark} to {name}.", details),
  }[kind] ?? "";
}
