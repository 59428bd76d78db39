// A tournament's address, from arriving to leaving: who this visitor is there, and which screen
// they see. No place is taken until they ask, so a link preview takes nothing.

import { tournamentUrl } from "../address.js";
import { showExplanation, showRefusal } from "../explanation.js";
import { returnTokenIn } from "../invites.js";
import { checkConnected } from "../messages.js";
import { ownName } from "../name.js";
import { channel } from "../net/channel.js";
import { explainOnce } from "../rules.js";
import { newToken, saved } from "../storage.js";
import { t } from "../text/language.js";
import { followGames } from "./games.js";
import { Latest } from "./latest.js";
import { Lobby } from "./lobby.js";
import { openProjector } from "./projector.js";
import { keepToken, tokenFor } from "./tokens.js";

export async function openTournament(code, { isProjector }) {
  const visit = new AbortController();
  const { signal } = visit;
  channel.listen("exit", () => visit.abort(), signal);
  // The token may be the organiser's, and the address bar may be on a projector.
  const linkToken = returnTokenIn(location.href) ?? history.state?.token;
  const state = { ...history.state, token: linkToken };
  history.replaceState(state, "", tournamentUrl(code, { isProjector }));

  const latest = new Latest(code, signal);
  const lobby = new Lobby(latest);
  const follow = (token, full) => ask({ type: "follow", token, full });

  async function ask(request) {
    const answer = await channel.askUntilAnswered({ ...request, tournament: code }, signal);
    if (answer && !answer.code) latest.setEntered(answer);
    return answer;
  }

  function fail(refusal) {
    visit.abort();
    if (refusal.code !== "no_such_room") return showRefusal(refusal);
    showExplanation(() => ({ reason: t("There is no such tournament here.") }), { code });
  }

  async function project(token) {
    history.replaceState(history.state, "", tournamentUrl(code, { isProjector: true }));
    openProjector(latest);
    const answer = await follow(token, true);
    if (answer?.code) fail(answer);
  }

  /** `complaint` is why they have no place, if they had one. */
  async function offerEntry(complaint) {
    lobby.show();
    const answer = await follow();
    if (answer?.code) return fail(answer);
    if (answer) lobby.offerEntry(enterAsNew, { complaint });
  }

  async function enterAsNew() {
    // Once it has started, a game may come at once, so the rules are read before entering.
    const { status, rules: { variant } } = latest.table;
    const isReady = checkConnected() && (status === "waiting" || (await explainOnce(variant)));
    if (!isReady || signal.aborted) return;
    // Kept before the answer, which a reload could lose.
    const token = newToken();
    keepToken(code, "player", token);
    const name = ownName() || " "; // A blank one is refused, with the reason.
    const answer = await ask({ type: "enter", token, name, secret: saved.secret });
    if (!answer?.code) return answer && explainOnce(variant);
    keepToken(code, "player", null);
    lobby.offerEntry(enterAsNew, { complaint: answer });
  }

  async function comeBack(token) {
    keepToken(code, "player", token);
    lobby.show();
    const answer = await ask({ type: "enter", token });
    if (answer?.code) end(answer);
  }

  function end(refusal) {
    if (refusal.code === "replaced") {
      showExplanation(() => ({
        reason: t("This seat was opened somewhere else, and continues there."),
        remedy: t("Continue here"),
      }), { onRemedy: () => checkConnected() && comeBack(tokenFor(code, "player")) });
    } else if (refusal.code === "bad_token") {
      keepToken(code, "player", null);
      offerEntry(refusal.reason && refusal);
    } else fail(refusal);
  }

  channel.listen("ended", end, signal);
  followGames(latest, () => lobby.show(), signal);
  if (linkToken) {
    lobby.show();
    const answer = await follow(linkToken);
    if (!answer || answer.code) return answer && fail(answer);
    if (answer.role === "organiser") {
      keepToken(code, "organiser", linkToken);
      return project(linkToken);
    }
    if (answer.name) return lobby.offerEntry(() => comeBack(linkToken), { returnAs: answer.name });
  }
  if (isProjector) return project(tokenFor(code, "organiser"));
  return tokenFor(code, "player") ? comeBack(tokenFor(code, "player")) : offerEntry();
}
