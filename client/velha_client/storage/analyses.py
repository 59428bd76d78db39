"""The verdicts on the games that were reviewed here. They can be made again, so only the latest
are kept, and a file that cannot be read is as good as none."""

import hashlib
from contextlib import suppress

import msgspec

from velha_client.storage import home
from velha_common.files import user_folder
from velha_protocol.codec import UNREADABLE, encode
from velha_protocol.replies import Rules, Verdict

KEPT = 500
_FOLDER = "analyses"


def load(rules: Rules, moves: tuple[int, ...]) -> list[Verdict]:
    with suppress(OSError, *UNREADABLE):
        content = (user_folder() / _FOLDER / _file_name(rules, moves)).read_bytes()
        return msgspec.json.decode(content, type=list[Verdict])[: len(moves)]
    return []


def save(rules: Rules, moves: tuple[int, ...], verdicts: list[Verdict]) -> None:
    folder = home.folder(_FOLDER)
    home.write_private(folder / _file_name(rules, moves), encode(verdicts))
    with suppress(OSError):
        for file in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime)[:-KEPT]:
            file.unlink()


def _file_name(rules: Rules, moves: tuple[int, ...]) -> str:
    """The clock makes no difference to a verdict."""
    game = (rules.variant, rules.size, rules.line, rules.diagonals, moves)
    return f"{hashlib.sha256(encode(game)).hexdigest()[:32]}.json"
