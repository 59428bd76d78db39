// The dialog that takes a game as a line of text.

import { gameFields } from "../address.js";
import { $, element, write } from "../dom.js";
import { channel } from "../net/channel.js";
import { NAMED_GAMES } from "../rules.js";
import { explainStudy } from "./words.js";
import { describeRules } from "../text/wording.js";
import { studyRequest } from "./study.js";

const SIZES = [3, 4, 5, 6, 7, 8, 9];
// Any game that was copied can be pasted. The usual ones come first.
const GAMES = [
  ...Object.values(NAMED_GAMES),
  ...["both", "main"].flatMap((diagonals) => SIZES.flatMap((size) =>
    SIZES.filter((line) => line <= size).map((line) => ({ size, line, diagonals })))),
];

/** Calls `onGame(source, lesson)` once the server has accepted the moves. */
export function askForGame(onGame) {
  const games = new Map(GAMES.map((game) => [describeRules(game), game]));
  const [choice, button] = [$("pasted-rules"), $("review-pasted")];
  choice.replaceChildren(...[...games.keys()].map((name) => element("option", {}, name)));
  write($("not-pasted"), "");
  button.onclick = async (event) => {
    event.preventDefault();
    const game = gameFields(games.get(choice.value));
    write($("not-pasted"), "");
    button.disabled = true;
    const answer = await channel.ask(studyRequest({ ...game, moves: $("pasted-moves").value }));
    button.disabled = false;
    if (!$("paste").open) return;
    if (answer.code) {
      write($("not-pasted"), explainStudy(answer));
      return $("pasted-moves").focus();
    }
    $("paste").close();
    onGame({ ...game, moves: answer.moves }, answer);
  };
  $("paste").showModal();
}
