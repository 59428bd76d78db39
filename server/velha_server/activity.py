"""Counts what a host wants to know, and logs it in a few lines a minute however much happens."""

import logging
from collections import Counter
from collections.abc import Sequence

from velha_common.text import excerpt
from velha_protocol.replies import Refusal
from velha_server.store.base import Change

PERIOD_SECONDS = 60

log = logging.getLogger("velha.activity")
log.addHandler(logging.NullHandler())  # Or, inside `velha host`, Python would print the warnings.


class Activity:
    """The first event of a kind is logged at once. Later ones are counted until `summarize`."""

    def __init__(self) -> None:
        self.games = self.moves = self.changes = self.commits = self.store_bytes = 0
        self.refusals = Counter[str]()  # By code.
        self.limits_hit = Counter[str]()  # By name.
        self._repeats: Counter[str] = Counter()
        self._games_logged = 0

    def committed(self, changes: Sequence[Change]) -> None:
        self.commits += 1
        self.changes += len(changes)
        for change in changes:
            before, game = change.before, change.after.game
            if before is not None:
                self.moves += len(game.moves) > len(before.game.moves)
                if game.result is not None and before.status == "playing":
                    self.games += 1

    def refused(self, refusal: Refusal) -> None:
        self.refusals[refusal.code] += 1
        if refusal.limit:
            self.limit_hit(refusal.limit)

    def limit_hit(self, name: str) -> None:
        self.limits_hit[name] += 1
        self._note(f"the limit `{name}` was hit")

    def wrong_origin(self, origin: str, host: str) -> None:
        self._note(
            "a web page was refused",
            f": its Origin, {excerpt(origin, 80)}, does not match the Host, {excerpt(host, 80)}. "
            "A proxy must pass Host with its port (in nginx, $http_host); "
            "or set --public-url or --allow-origin",
        )

    def summarize(self) -> None:
        if self.games > self._games_logged:
            log.info("games finished: %d", self.games - self._games_logged)
        self._games_logged = self.games
        for event, count in list(self._repeats.items()):
            if count:
                log.warning("%s %d more times", event, count)
                self._repeats[event] = 0
            else:
                del self._repeats[event]

    def _note(self, event: str, details: str = "") -> None:
        if event in self._repeats:
            self._repeats[event] += 1
        else:
            self._repeats[event] = 0
            log.warning("%s%s", event, details)
