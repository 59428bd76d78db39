// Opens a tournament on a shared server.

import { go, tournamentUrl } from "../address.js";
import { $, isAccepted } from "../dom.js";
import { notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { NAMED_GAMES } from "../rules.js";
import { newToken, saved } from "../storage.js";
import { describeClock } from "../text/times.js";
import { describeRules, explain } from "../text/wording.js";
import { keepToken } from "../tournament/tokens.js";

// The first of each is the usual one.
const GAMES = ["ultimate", "classic", "four", "five"].map((name) => NAMED_GAMES[name]);
const CLOCKS = [[120, 2], [60, 1], [180, 2], [300, 0]]
  .map(([time, increment]) => ({ time, increment }));

export async function organise(signal) {
  const [game, clock] = [$("tournament-game"), $("tournament-clock")];
  game.replaceChildren(...GAMES.map((each) => new Option(describeRules(each))));
  clock.replaceChildren(...CLOCKS.map((each) => new Option(describeClock(each))));
  $("tournament-public").checked = false;
  if (!(await isAccepted($("new-tournament")))) return;
  const answer = await channel.askUntilAnswered({
    type: "organise",
    ...GAMES[game.selectedIndex],
    ...CLOCKS[clock.selectedIndex],
    minutes: $("minutes").valueAsNumber,
    public: $("tournament-public").checked,
    token: newToken(),
    secret: saved.secret,
  }, signal);
  if (!answer) return;
  if (answer.code) return notify(explain(answer));
  keepToken(answer.tournament, "organiser", answer.token);
  go(tournamentUrl(answer.tournament, { isProjector: true }));
}
