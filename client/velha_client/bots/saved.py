"""What `velha resume` needs to seat a local game's bot again, kept beside the game's database."""

import json
from pathlib import Path
from typing import NamedTuple

from velha_client.storage import home
from velha_common.errors import Failure

_NAME = "bot.json"


class SavedBot(NamedTuple):
    file: Path
    token: str


def write(folder: Path, bot: SavedBot) -> None:
    # Not msgspec, which refuses a file name that is not UTF-8.
    fields = {"file": str(bot.file.absolute()), "token": bot.token}
    home.write_private(folder / _NAME, json.dumps(fields).encode())


def read(folder: Path) -> SavedBot | None:
    path = folder / _NAME
    try:
        fields = json.loads(path.read_bytes())
        return SavedBot(Path(fields["file"]), fields["token"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise Failure(
            "The saved seat {path} cannot be read ({cause}).", path=path, cause=error
        ) from error
