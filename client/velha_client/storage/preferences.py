"""What forms start with, kept from one run to the next."""

from contextlib import suppress

import msgspec

from velha_client.storage import home
from velha_common.errors import Failure
from velha_common.files import user_folder
from velha_common.text import check_text
from velha_protocol.codec import UNREADABLE
from velha_protocol.invites import MAX_PASTE
from velha_protocol.limits import MAX_NAME


class Preferences(msgspec.Struct, frozen=True):
    name: str | None = None
    server: str | None = None
    where: str | None = None  # The opponent was, in the last game that was hosted from the menu.
    was_asked_name: bool = False
    knows_ultimate: bool = False  # They have finished a game of it, so its rule is not shown.
    levels: dict[str, str] = {}  # The computer's, in each game.

    def __post_init__(self) -> None:
        if self.name is not None:
            check_text("name", self.name, MAX_NAME)
        if self.server:
            check_text("server", self.server, MAX_PASTE)


def load() -> Preferences:
    """A file that is missing or damaged gives the defaults."""
    with suppress(Failure, OSError, *UNREADABLE):
        return msgspec.json.decode(
            (user_folder() / "preferences.json").read_bytes(), type=Preferences
        )
    return Preferences()


def update(**changes: object) -> None:
    changed = msgspec.structs.replace(load(), **changes)
    home.write_private(home.folder() / "preferences.json", msgspec.json.encode(changed))
