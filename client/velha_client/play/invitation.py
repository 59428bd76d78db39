"""What a waiting player is shown: the line to send, and where it works."""

from dataclasses import dataclass

from velha_client.storage.seats import Hosting
from velha_client.text.i18n import tr
from velha_protocol.addresses import Address, RelayAddress, default_brokers
from velha_protocol.invites import Invite
from velha_protocol.net.interfaces import Kind, own_addresses, reach


@dataclass(frozen=True)
class Invitation:
    invite: Invite
    notes: list[str]
    web_link: str | None  # What another device's browser can open, for a QR code.

    @property
    def heading(self) -> str:
        if isinstance(self.invite.server, RelayAddress):
            return tr("Send your opponent this line:")
        return tr("Send your opponent this line (the link also opens in a browser):")

    @property
    def line(self) -> str:
        return f"velha join {self.invite}"


def to_server(invite: Invite, *nearby_notes: str) -> Invitation:
    if isinstance(invite.server, RelayAddress):
        return Invitation(invite, [*nearby_notes, *_relay_notes(invite.server)], None)
    internet = tr("To play over the internet: velha host --internet")
    match reach(invite.server.host):
        case "machine":
            return Invitation(
                invite, [tr("This invite works on this machine only."), internet], None
            )
        case "network":
            notes = [tr("This invite works on the same network only."), *nearby_notes, internet]
        case _:
            notes = list(nearby_notes)
    return Invitation(invite, notes, str(invite))


def to_host(code: str, hosting: Hosting, relay: RelayAddress | None, is_found: bool) -> Invitation:
    """`is_found` says whether the server announces itself on the local network."""
    direct, notes = Invite(shared_address(hosting), code), []
    if is_found:
        notes.append(tr("On this network the code is enough: velha join {code}", code=code))
    for own in own_addresses(hosting.host):
        other = Invite(Address(own.ip, hosting.port), code)
        if own.kind is Kind.VPN and ":" not in own.ip and other != direct:
            notes.append(tr("Over your VPN: velha join {invite}", invite=other))
    if relay is None:
        return to_server(direct, *notes)
    if reach(shared_address(hosting).host) == "machine":
        notes.insert(0, tr("In a browser on this machine: {link}", link=direct))
    else:
        notes.insert(0, tr("In a browser on this network: {link}", link=direct))
    return to_server(Invite(relay, code), *notes)


def shared_address(hosting: Hosting) -> Address:
    """Return where a friend can dial a hosted server."""
    if hosting.public_url:
        return Address.parse(hosting.public_url)
    host = (hosting.host or "").strip("[]")
    if host not in ("", "0.0.0.0", "::"):
        return Address(host, hosting.port)
    served = (own.ip for own in own_addresses(host))
    return Address(next(served, "::1" if host == "::" else "127.0.0.1"), hosting.port)


def _relay_notes(relay: RelayAddress) -> list[str]:
    brokers = relay.brokers or default_brokers()
    if brokers[0].host == "test.mosquitto.org" and not relay.brokers:
        return [
            tr(
                "It goes through test.mosquitto.org, a free, best-effort broker run by Eclipse "
                "Mosquitto. That sees IP addresses and timing, but no names, moves or chat."
            )
        ]
    names = ", ".join(dict.fromkeys(broker.host for broker in brokers))
    notes = [tr("The game goes through {broker}, which cannot read or alter it.", broker=names)]
    if any(broker.password for broker in relay.brokers):
        notes.append(
            tr("This invite holds the broker's password. Send it only to those you trust.")
        )
    return notes
