"""The limits on connections, in all and for each address.

Nobody can be told from a returning player until they have shown a token, so every newcomer is let
in. A limit is on how many may be in rooms. There are `SPARE` places beyond it, and once those are
taken too, a newcomer displaces the oldest connection that holds no seat.
"""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from velha_net.serving.role import Role

SPARE = 64


class Counted(Protocol):
    quota_key: str
    role: Role


C = TypeVar("C", bound=Counted)


class _Group(Generic[C]):
    """The connections that one limit counts. The dicts are sets that keep the oldest first."""

    __slots__ = ("_seated", "_unseated", "_watchers")

    def __init__(self) -> None:
        self._seated: dict[C, None] = {}
        self._unseated: dict[C, None] = {}
        self._watchers = 0

    def __len__(self) -> int:
        return len(self._seated) + len(self._unseated)

    def __contains__(self, connection: C) -> bool:
        return connection in self._seated or connection in self._unseated

    def add(self, connection: C) -> None:
        (self._seated if connection.role is Role.PLAYER else self._unseated)[connection] = None
        self._watchers += connection.role is Role.WATCHER

    def remove(self, connection: C) -> None:
        del (self._seated if connection.role is Role.PLAYER else self._unseated)[connection]
        self._watchers -= connection.role is Role.WATCHER

    def is_full_for(self, role: Role, limit: int) -> bool:
        """Watchers never keep a player out."""
        return len(self._seated) + (self._watchers if role is Role.WATCHER else 0) >= limit

    def to_displace(self, limit: int) -> C | None:
        if len(self) <= limit + SPARE:
            return None
        # Players who return may go past the limit, but not so far that newcomers displace each
        # other before they can show a token. A player who is displaced returns like any other.
        return next(iter(self._unseated if len(self._unseated) > SPARE // 2 else self._seated))


class Capacity(Generic[C]):
    def __init__(self, limit: int, address_limit: Callable[[C], int]) -> None:
        self._limit = limit
        self._address_limit = address_limit
        self._all = _Group[C]()
        self._by_key: dict[str, _Group[C]] = {}

    def __contains__(self, connection: C) -> bool:
        return connection in self._all

    def add(self, connection: C) -> None:
        """Its key and its role must not change until it is discarded."""
        self._all.add(connection)
        self._by_key.setdefault(connection.quota_key, _Group()).add(connection)

    def discard(self, connection: C) -> None:
        if connection in self._all:
            self._all.remove(connection)
            (group := self._by_key[connection.quota_key]).remove(connection)
            if not group:
                del self._by_key[connection.quota_key]

    def limit_against(self, connection: C, role: Role) -> str | None:
        """Name the limit, if any, that keeps a connection from a new seat or from watching."""
        limits = self._limits_on(connection)
        return next((name for name, group, most in limits if group.is_full_for(role, most)), None)

    def displaced_by(self, newcomer: C) -> tuple[C, str] | None:
        """Return who must go now that the newcomer has been added, and the name of the limit."""
        for name, group, most in self._limits_on(newcomer):
            if displaced := group.to_displace(most):
                return displaced, name
        return None

    def _limits_on(self, connection: C) -> list[tuple[str, _Group[C], int]]:
        own = self._by_key.get(connection.quota_key, _Group())
        return [
            ("address-connections", own, self._address_limit(connection)),
            ("connections", self._all, self._limit),
        ]
