"""Counts of connections, in all and for each address."""


class Tally:
    def __init__(self) -> None:
        self.total = 0
        self._by_key: dict[str, int] = {}

    def of(self, key: str) -> int:
        return self._by_key.get(key, 0)

    def add(self, key: str) -> None:
        self.total += 1
        self._by_key[key] = self.of(key) + 1

    def remove(self, key: str) -> None:
        self.total -= 1
        self._by_key[key] -= 1
        if not self._by_key[key]:
            del self._by_key[key]
