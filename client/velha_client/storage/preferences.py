"""The name and the server that forms start with, kept from one run to the next."""

from contextlib import suppress

import msgspec

from velha_client.storage import home


class Preferences(msgspec.Struct, frozen=True):
    name: str | None = None
    server: str | None = None


def load() -> Preferences:
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(
            (home.home() / "preferences.json").read_bytes(), type=Preferences
        )
    return Preferences()


def update(**changes: str | None) -> None:
    changed = msgspec.structs.replace(load(), **changes)
    home.write_private(home.folder() / "preferences.json", msgspec.json.encode(changed))
