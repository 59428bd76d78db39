"""Room codes and invites, found in whatever text people paste."""

import re
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from velha_common.text import excerpt
from velha_protocol.addresses import TICKET_LENGTH, AddressError, ServerAddress, parse_server

CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # No 0, O, 1, I or L.
CODE_LENGTH = 6
RETURN_TOKEN_LENGTH = 24  # Of hex, which no chat program takes for the end of a link.
MAX_PASTE = 10_000  # Characters. A host's whole message is under a tenth of it.

_SEPARATORS = re.compile(r"[\s\u2010-\u2015-]")
_CODE = re.compile(f"[{CODE_ALPHABET}]{{{CODE_LENGTH}}}")
# The code may be split, as people write a long number.
_ROOM_PATH = re.compile(
    r"/([rt])/((?:[a-z0-9](?:%20|[ \u2010-\u2015-])?){5}[a-z0-9])(?![a-z0-9])", re.I
)
# A return token or the page's own, in hex; or the terminal's own, which is 16 bytes in base64.
_TOKEN = re.compile(
    r"/[rRtT]/\w+/?#(?:([\da-fA-F]{32}|[\da-fA-F]{24})|([\w-]{21}[AQgw]))(?![\da-zA-Z])", re.ASCII
)
_SCHEME = re.compile(r"(?:https?|wss?|velha)://", re.I)
_COMMAND = re.compile(r"^\W*(?:\./run )?velha (?:join|watch|resume) ", re.I)
_LABEL = re.compile(r"^[^/]*\b(?:code|c[oó]digo)(?: is| é)?[\s:]+", re.I)
_SPELLING = re.compile(r"[,;]|\.(?=\s)")  # Between the letters, as dictation writes them.


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def tidy_code(text: str) -> str | None:
    """Return the room code in its stored form, or None if `text` cannot be one."""
    code = _SEPARATORS.sub("", text).upper()
    return code if _CODE.fullmatch(code) else None


def parse_code(text: str) -> str:
    bare = _SPELLING.sub("", _LABEL.sub("", _COMMAND.sub("", _visible(text))))
    if code := tidy_code(re.sub(r"^[\W_]+|(?<![\W_])[\W_]+$", "", bare)):
        return code
    raise AddressError(
        "'{text}' is not a room code. A code has six letters and digits, never 0, 1, I, L or O.",
        text=excerpt(text),
    )


@dataclass(frozen=True)
class Invite:
    """A room or a tournament on a server. As a string, it is the link to share."""

    server: ServerAddress
    code: str
    is_tournament: bool = False

    @classmethod
    def parse(cls, text: str) -> "Invite":
        """Find `SERVER/r/CODE` or `/t/CODE` in `text`. Of several with one code, take the first."""
        visible, found, start = _visible(text), list[Invite](), 0
        problem = AddressError(
            "'{text}' is not an invite. An invite looks like http://HOST:7333/r/K7M2QX.",
            text=excerpt(text.strip(), 80),
        )
        for path in _ROOM_PATH.finditer(visible):
            try:
                server = parse_server(_link_ending(visible[start : path.start()]))
                code = parse_code(path[2].replace("%20", ""))
                found.append(cls(server, code, is_tournament=path[1] in "tT"))
            except AddressError as error:
                problem = error
            start = path.end()
        if len(codes := dict.fromkeys(invite.code for invite in found)) > 1:
            raise AddressError(
                "That text has invites to different rooms ({codes}). Paste only one.",
                codes=excerpt(", ".join(codes)),
            )
        if not found:
            raise problem
        return found[0]

    def __str__(self) -> str:
        return f"{self.server}/{'t' if self.is_tournament else 'r'}/{self.code}"


def room_in(text: str) -> tuple[ServerAddress | None, str]:
    """Read an invite, or a code alone, which names no server."""
    with suppress(AddressError):
        return None, parse_code(text)
    if (
        "/" not in text
        and len(codes := set(re.findall(rf"\b{_CODE.pattern}\b", _visible(text)))) == 1
    ):
        return None, codes.pop()  # In a sentence, only capitals tell a code from a word.
    if "/" not in text and ":" not in text:
        return None, parse_code(text)  # Its refusal says what a code looks like.
    invite = Invite.parse(text)
    return invite.server, invite.code


def return_token_in(text: str) -> str | None:
    """A token after an invite and a `#` gives a player their seat back, or on another device."""
    match = _TOKEN.search(_visible(text))
    return match and (match[2] or match[1].lower())


def server_in(text: str) -> ServerAddress:
    """Read a server's address. An invite names a server too."""
    return Invite.parse(text).server if has_invite(text) else parse_server(_visible(text))


def has_invite(text: str) -> bool:
    visible = _visible(text)
    return "/r/" in visible.lower() or _ROOM_PATH.search(visible) is not None


def _visible(text: str) -> str:
    """Drop the invisible marks that chat programs add, and make full-width letters plain."""
    if len(text) > MAX_PASTE:
        raise AddressError("That text is too long to hold an invite. Paste only the link.")
    plain = unicodedata.normalize("NFKC", text)
    return "".join(char for char in plain if unicodedata.category(char) != "Cf")


def _link_ending(text: str) -> str:
    """Return the last word of `text`, without the punctuation or label in front of it."""
    *earlier, word = re.split(r"\s+", text)
    if earlier and "velha://" in earlier[-1] and not _SCHEME.search(word):
        word = earlier[-1] + word  # A long link that was wrapped.
    if schemes := list(_SCHEME.finditer(word)):
        return word[schemes[-1].start() :]
    word = re.sub(r"^(?:(?!\[[0-9a-fA-F]*:)[\W_])+", "", word)
    is_ticket = re.match(f"[a-z2-7]{{{TICKET_LENGTH}}}(/|$)", word)
    return f"velha://{word}" if is_ticket else word
