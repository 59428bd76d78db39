"""Logs what a host wants to know, in a few lines a minute however much happens."""

import logging
from collections import Counter

from velha_common.text import excerpt

PERIOD_SECONDS = 60

log = logging.getLogger("velha.activity")
log.addHandler(logging.NullHandler())  # Or, inside `velha host`, Python would print the warnings.


class Activity:
    """The first event of a kind is logged at once. Later ones are counted until `summarize`."""

    def __init__(self) -> None:
        self._repeats: Counter[str] = Counter()
        self._games_logged = 0

    def limit_hit(self, name: str) -> None:
        self._note(f"the limit `{name}` was hit")

    def wrong_origin(self, origin: str, host: str) -> None:
        self._note(
            "a web page was refused",
            f": its Origin, {excerpt(origin, 80)}, does not match the Host, {excerpt(host, 80)}. "
            "A proxy must pass Host with its port (in nginx, $http_host); "
            "or set --public-url or --allow-origin",
        )

    def summarize(self, games: int) -> None:
        """`games` is how many have finished since the start."""
        if games > self._games_logged:
            log.info("games finished: %d", games - self._games_logged)
        self._games_logged = games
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
