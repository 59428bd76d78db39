// "Your open games": the stored seats, checked against the server.

import { $ } from "../dom.js";
import { resume } from "../entry.js";
import { checkConnected } from "../messages.js";
import { channel } from "../net/channel.js";
import {
  forget, noteRefusal, openSeats, recentlyMissingSeats, seatDetails, updateSeat,
} from "../seats.js";
import { t } from "../text/language.js";
import { headline, localName } from "../text/wording.js";
import { RowList } from "./row-list.js";

/** Returns `refresh()`, which calls `onEnded` if a game has ended, and `redraw()`. */
export function openOpenGames(signal, onEnded) {
  const list = new RowList($("seats"));
  const previews = new Map(); // By token.
  let isFirst = true;

  function items() {
    const isInPlay = (seat) => previews.get(seat.token)?.state.status !== "over";
    return openSeats().filter(isInPlay).map((seat) => toItem(seat, previews.get(seat.token)));
  }

  async function refresh() {
    const before = items().length;
    for (const seat of [...openSeats(), ...(isFirst ? recentlyMissingSeats() : [])]) {
      const answer = await channel.askQuietly({ type: "peek", room: seat.room, token: seat.token });
      if (signal.aborted) return;
      if (answer.code) noteRefusal(seat, answer);
      else if (answer.seat === null) forget(seat);
      else {
        previews.set(seat.token, answer);
        updateSeat(seat, seatDetails(answer.state, answer.seat));
      }
    }
    list.update(items(), { isAsked: isFirst });
    isFirst = false;
    if (items().length < before) onEnded();
  }

  list.update(items(), { isAsked: true });
  return { refresh, redraw: () => list.update(items()) };
}

function toItem(seat, preview) {
  const mark = preview?.state.players[preview.seat].mark;
  const progress = preview && headline(preview.state, mark);
  return {
    key: seat.token,
    title: (seat.title ?? seat.name ?? "").split(" × ").map(localName).join(" × "),
    detail: [seat.isQuick ? t("Quick match") : seat.room, progress].filter(Boolean).join(" · "),
    action: t("Return"),
    onclick: () => checkConnected() && resume(seat),
    isUrgent: Boolean(mark) && preview.state.turn === mark,
  };
}
