// One of the public games, drawn small as it is played. It leads to watching that game.

import { go, roomUrl } from "../address.js";
import { $, write } from "../dom.js";
import { guardAll } from "../guard.js";
import { channel } from "../net/channel.js";
import { drawInEachLanguage } from "../screens.js";
import { hasSeatIn } from "../seats.js";
import { t } from "../text/language.js";
import { describeRules, headline, labelOf, versus } from "../text/wording.js";
import { repeat } from "../timers.js";
import { LiveBoards } from "../tournament/live-boards.js";
import { isAimedAt } from "./row-list.js";

const REFRESH_MS = 1500;

/** Returns `offer(answer)`, which takes a page of public rooms to choose from, and `clear()`. */
export function openLiveGame(signal) {
  const boards = new LiveBoards($("live-board"));
  let room = null; // The one to ask about.
  let state = null; // The one on screen.
  let count = "";

  function draw() {
    $("live-game").hidden = $("to-live").hidden = !state;
    if (!state) return boards.draw([]);
    const [x, o] = ["X", "O"].map((mark) => state.players.find((side) => side.mark === mark));
    // The room may go on to a game of another size, which needs a new board.
    boards.draw([{ ...state, room: `${state.room} ${state.game}`, x: labelOf(x), o: labelOf(o) }]);
    write($("to-live"), t("{games} live", { games: count }));
    write($("live-players"), versus(state.players));
    write($("live-status"), headline(state));
    write($("live-rules"), describeRules(state.rules));
    $("watch-live").dataset.purpose = state.room;
  }

  async function refresh() {
    const asked = room;
    const answer = asked && (await channel.askQuietly({ type: "peek", room: asked }));
    if (signal.aborted || asked !== room) return;
    if (answer?.code) room = null; // Asking again for a room that is gone would count as guessing.
    // When the card comes or goes, it moves the lists under it.
    if (Boolean(state) !== Boolean(answer?.state) && isAimedAt()) return;
    state = answer?.state;
    draw();
  }

  function offer({ rooms, more }) {
    const games = rooms.filter((each) => each.status === "playing" && !hasSeatIn(each.room));
    if (games.length) count = `${games.length}${more ? "+" : ""}`;
    // A game with both players there is likelier to move. Among those, the one on screen stays.
    const appeal = (game) => 2 * game.players.every(({ online }) => online) + (game.room === room);
    const best = games.sort((a, b) => appeal(b) - appeal(a))[0]?.room ?? null;
    if (best === room) return;
    room = best;
    refresh();
  }

  function clear() {
    room = state = null;
    draw();
  }

  $("watch-live").onclick = () => go(roomUrl(state.room, { isWatching: true }));
  $("to-live").onclick = () => {
    $("live-game").scrollIntoView({ block: "center" });
    $("live-title").focus({ preventScroll: true });
    guardAll();
  };
  drawInEachLanguage(signal, draw);
  repeat(REFRESH_MS, signal, () => document.hidden || refresh());
  signal.addEventListener("abort", clear);
  return { offer, clear };
}
