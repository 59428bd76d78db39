"""What a player wants to do, whether it came from the command line or from the menu."""

from dataclasses import dataclass, field
from pathlib import Path

from velha_protocol.addresses import Address, BrokerAddress, ServerAddress, TunnelAddress
from velha_protocol.invites import Invite
from velha_protocol.replies import Rules
from velha_protocol.requests import Create, Mark, VariantName


@dataclass(frozen=True)
class Profile:
    """What holds for every game of one run."""

    name: str | None = None
    ca_file: Path | None = None
    is_muted: bool = False
    is_plain: bool = False
    is_piped: bool = False


@dataclass(frozen=True)
class Host:
    """`room` has the new room's options. With no port: the usual one, or else any that is free."""

    room: Create = field(default_factory=Create)
    host: str | None = None
    port: int | None = None
    public_url: Address | None = None
    relays: tuple[BrokerAddress, ...] | None = None  # Empty for the built-in broker.
    tunnels: tuple[TunnelAddress, ...] | None = None  # Empty for the built-in services.


@dataclass(frozen=True)
class Local:
    """Against `room.bot`, or with none, two people at this keyboard."""

    room: Create = field(default_factory=Create)
    opponent: str | None = None
    name: str | None = None  # The player's, if the profile has none.


@dataclass(frozen=True)
class LocalBot:
    """Against the bot in `file`, which is called `name` or by its stem. `mark` is the player's."""

    file: Path
    room: Create = field(default_factory=Create)
    mark: Mark = "X"
    name: str | None = None


@dataclass(frozen=True)
class New:
    server: ServerAddress
    room: Create = field(default_factory=Create)


@dataclass(frozen=True)
class Quick:
    server: ServerAddress
    variant: VariantName = "classic"
    avoid: str | None = None  # The last room, if someone new is wanted.


@dataclass(frozen=True)
class Organise:
    """A tournament, on a server of its own or on a shared one. A `Host`'s room is not used."""

    where: Host | ServerAddress
    rules: Rules
    minutes: int
    results: Path | None = None
    is_public: bool = False


@dataclass(frozen=True)
class Nearby:
    """A code to look for on this network; failing that, on the `fallback` server."""

    code: str
    fallback: ServerAddress | None = None


@dataclass(frozen=True)
class Join:
    invite: Invite | Nearby
    return_token: str | None = None  # From a link that gives a seat back.


@dataclass(frozen=True)
class Watch:
    invite: Invite | Nearby


@dataclass(frozen=True)
class Resume:
    """`server` is where the game is now, if it has moved. The next three move a hosted one.

    With `is_again`, it waits for a host who is away. It also asks for the next game, unless the
    player has yet to see how the last one ended.
    """

    room: str | None = None
    server: ServerAddress | None = None
    port: int | None = None
    public_url: Address | None = None
    tunnels: tuple[TunnelAddress, ...] | None = None
    is_again: bool = False


@dataclass
class FormDefaults:
    """What the menu's forms start with. The command line reads the variables that set them."""

    profile: Profile
    server: str = ""
    host: Host = field(default_factory=Host)


Plan = Host | Local | LocalBot | New | Quick | Join | Watch | Resume | Organise
