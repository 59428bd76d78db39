"""What a waiting player is shown: the line to send, and where it works."""

from dataclasses import dataclass, field
from typing import NamedTuple

from velha_client.storage.seats import Hosting
from velha_client.text.i18n import tr
from velha_net.interfaces import Kind, own_addresses, reach
from velha_protocol.addresses import (
    Address,
    BrokerAddress,
    RelayAddress,
    TunnelAddress,
    default_brokers,
)
from velha_protocol.invites import Invite


@dataclass(frozen=True)
class Invitation:
    heading: str
    line: str
    advice: str  # For whoever gets the line, and has never heard of Velha.
    notes: list[str] = field(default_factory=list)
    web_link: str | None = None  # What another device's browser can open, for a QR code.
    returns_seat: bool = False

    @property
    def invite(self) -> Invite:
        return Invite.parse(self.line)

    @property
    def is_link(self) -> bool:
        """Whether it is first of all for a browser."""
        return self.line == self.web_link

    def message(self, sender: str | None) -> str:
        """Return all that a friend needs, to paste into a chat."""
        if self.returns_seat:
            return self.advice
        if sender:
            return f"{tr('{name} invites you to play tic-tac-toe.', name=sender)} {self.advice}"
        return f"{tr('Come and play tic-tac-toe with me.')} {self.advice}"


class Tunnel(NamedTuple):
    address: Address
    service: TunnelAddress


class WaysIn(NamedTuple):
    """To a server that this terminal runs."""

    hosting: Hosting
    tunnel: Tunnel | None
    relay: RelayAddress | None
    is_found: bool  # It announces itself on the local network.


def to_server(invite: Invite, *nearby_notes: str) -> Invitation:
    line = f"velha join {invite}"
    if isinstance(invite.server, RelayAddress):
        advice = tr("It needs Velha, a game for the terminal. With that installed, run:")
        notes = [*nearby_notes, broker_note(invite.server.brokers)]
        notes += _password_notes(invite.server)
        notes.append(tr("Your friend needs Velha for it. For any browser: velha host --link"))
        return Invitation(tr("Send your opponent this line:"), line, f"{advice}\n{line}", notes)
    heading = tr("Send your opponent this line (the link also opens in a browser):")
    farther = tr("For a friend anywhere: velha host --link, or --internet")
    match reach(invite.server.host):
        case "machine":
            advice = tr("Open this link in a browser on the same machine:")
            notes = [tr("This invite works on this machine only."), farther]
            return Invitation(heading, line, f"{advice}\n{invite}", notes)
        case "network":
            advice = tr("Get on the same network or Wi-Fi, and open this link in a browser:")
            notes = [tr("This invite works on the same network only."), *nearby_notes, farther]
        case _:
            advice, notes = _in_any_browser(), list(nearby_notes)
    return Invitation(heading, line, f"{advice}\n{invite}", notes, str(invite))


def to_host(code: str, ways_in: WaysIn) -> Invitation:
    hosting, tunnel, relay, is_found = ways_in
    direct, notes = Invite(address := address_for_guests(hosting), code), []
    if is_found:
        notes.append(tr("On this network the code is enough: velha join {code}", code=code))
    for own in own_addresses(hosting.host):
        other = Invite(Address(own.ip, hosting.port), code)
        if own.kind is Kind.VPN and ":" not in own.ip and other != direct:
            notes.append(tr("Over your VPN: velha join {invite}", invite=other))
    if tunnel:
        return _to_tunnel(code, tunnel, relay, notes)
    if relay is None:
        return to_server(direct, *notes)
    match reach(address.host):
        case "machine":
            in_browser = tr("In a browser on this machine: {link}", link=direct)
        case "network":
            in_browser = tr("In a browser on this network: {link}", link=direct)
        case _:
            in_browser = tr("In a browser: {link}", link=direct)
    return to_server(Invite(relay, code), in_browser, *notes)


def to_tournament(invite: Invite, ways_in: WaysIn | None) -> Invitation:
    """With `ways_in`, the invite's own server is only where this terminal dialled."""
    server, notes = invite.server, []
    if ways_in:
        hosting, tunnel, relay, is_found = ways_in
        server = tunnel.address if tunnel else address_for_guests(hosting)
        notes += [tunnel_note(tunnel.service)] if tunnel else []
        if is_found:
            notes.append(
                tr("On this network the code is enough: velha join {code}", code=invite.code)
            )
        if relay:
            private = Invite(relay, invite.code, is_tournament=True)
            notes.append(
                tr("By a broker, which cannot read it: velha join {invite}", invite=private)
            )
            notes += _password_notes(relay)
    link = str(Invite(server, invite.code, is_tournament=True))
    if isinstance(server, RelayAddress):
        return Invitation(tr("Give the players this line:"), f"velha join {link}", link, notes)
    if reach(server.host) == "machine":
        notes.insert(0, tr("This invite works on this machine only."))
    elif reach(server.host) == "network":
        notes.insert(0, tr("This invite works on the same network only."))
    heading = tr("Give the players this link, for a browser or for `velha join`:")
    return Invitation(heading, link, link, notes, link)


def way_back(invite: Invite, token: str, guest: str) -> Invitation:
    link = f"{invite}#{token}"
    return Invitation(
        tr("Send {name} this link, which gives them their seat back:", name=guest),
        link,
        f"{tr('This link takes you back to our game of tic-tac-toe:')}\n{link}",
        [tr("Send it to nobody else: whoever opens it takes that seat.")],
        link,
        returns_seat=True,
    )


def to_own_seat(invite: Invite, token: str, *, is_host: bool = False) -> Invitation:
    link, notes = (
        f"{invite}#{token}",
        [tr("This link is yours alone: whoever opens it takes your seat.")],
    )
    if is_host:
        notes.append(tr("The game runs here, so keep Velha open."))
    if isinstance(invite.server, RelayAddress):
        return Invitation(tr("On your other device, run:"), f"velha join {link}", link, notes)
    if reach(invite.server.host) == "machine":
        notes.append(tr("This invite works on this machine only."))
    notes.append(tr("It opens in a browser, or with `velha join`. Keep it, and it works again."))
    return Invitation(tr("Open this link on your other device:"), link, link, notes, link)


def _to_tunnel(
    code: str, tunnel: Tunnel, relay: RelayAddress | None, nearby_notes: list[str]
) -> Invitation:
    link = str(Invite(tunnel.address, code))
    notes = [tunnel_note(tunnel.service), tr("In a terminal: velha join {invite}", invite=link)]
    if relay:
        private = Invite(relay, code)
        notes.append(tr("By a broker, which cannot read it: velha join {invite}", invite=private))
        notes += _password_notes(relay)
    heading = tr("Send your opponent this link. It opens in any browser:")
    return Invitation(heading, link, f"{_in_any_browser()}\n{link}", notes + nearby_notes, link)


def _in_any_browser() -> str:
    return tr("Open this link in any browser; there is nothing to install:")


def tunnel_note(service: TunnelAddress) -> str:
    owners = {"srv.us": tr("one person"), "localhost.run": tr("its own team")}
    if owner := owners.get(service.host):
        return tr(
            "It goes through {service}, a free, best-effort service run by {owner}. "
            "Unlike a broker, it can read the game.",
            service=service.host,
            owner=owner,
        )
    return tr("It goes through {service}, which can read the game.", service=service.host)


def address_for_guests(hosting: Hosting) -> Address:
    """Return where a friend can dial a hosted server."""
    if hosting.public_url:
        return Address.parse(hosting.public_url)
    host = (hosting.host or "").strip("[]")
    if host not in ("", "0.0.0.0", "::"):
        return Address(host, hosting.port)
    served = (own.ip for own in own_addresses(host))
    return Address(next(served, "::1" if host == "::" else "127.0.0.1"), hosting.port)


def broker_note(named: tuple[BrokerAddress, ...]) -> str:
    brokers = named or default_brokers()
    if brokers[0].host == "test.mosquitto.org" and not named:
        return tr(
            "It goes through test.mosquitto.org, a free, best-effort broker run by Eclipse "
            "Mosquitto. That sees IP addresses and timing, but no names, moves or chat."
        )
    names = ", ".join(dict.fromkeys(broker.host for broker in brokers))
    return tr("The game goes through {broker}, which cannot read or alter it.", broker=names)


def _password_notes(relay: RelayAddress) -> list[str]:
    if any(broker.password for broker in relay.brokers):
        return [tr("This invite holds the broker's password. Send it only to those you trust.")]
    return []
