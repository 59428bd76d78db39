// Takes a player to each game that the tournament seats them in, and back when it has ended.

import { $, write } from "../dom.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { alertPlayer } from "../room/alert.js";
import { openRoom } from "../room/room.js";
import { showSeatLink } from "../room/sharing.js";
import { show } from "../screens.js";
import { describeStage } from "../text/tournament.js";
import { explain } from "../text/wording.js";
import { pause, repeat } from "../timers.js";

const RESULT_MS = 2000; // A finished game stays in view for so long.

export function followGames(latest, onEnded, signal) {
  let joined = null;
  let shown = null; // The room on the screen, and that screen's signal.
  let warnedOf = null;

  function open(state) {
    const room = show("room");
    shown = { code: state.room, room };
    const draw = openRoom({ ...joined, invite: latest.invite }, room);
    $("open-device").onclick = () => checkConnected() && showSeatLink(latest.ownLink);
    draw(state);
    $("in-tournament").hidden = false;
    drawStage();
    repeat(1000, room, drawStage);
  }

  function drawStage() {
    const { table } = latest;
    write($("stage-in-room"), table ? describeStage(table, latest.secondsLeft) : "");
  }

  async function closeIfEnded({ games = [] }) {
    const { code, room } = shown ?? {};
    if (!room || games.some((game) => game.room === code && game.status === "playing")) return;
    await pause(RESULT_MS, room);
    if (!room.aborted) onEnded();
  }

  channel.listen("seated", (seat) => (joined = seat), signal);
  channel.listen("state", (state) => {
    const isShown = shown?.code === state.room && !shown.room.aborted;
    if (state.status === "playing" && !isShown) open(state);
  }, signal);
  channel.listen("tournament", (table) => {
    const next = table.games?.find((game) => game.status === "starting");
    if (next && next.room !== warnedOf) alertPlayer();
    warnedOf = next?.room;
    $("rest-after").checked = Boolean(table.you?.resting);
    closeIfEnded(table);
  }, signal);
  $("rest-after").onchange = () => takeBreak($("rest-after").checked);
}

export async function takeBreak(isResting) {
  const answer = await channel.ask({ type: isResting ? "rest" : "ready" });
  if (!answer.code) return;
  notify(explain(answer));
  $("rest-after").checked = !isResting;
}
