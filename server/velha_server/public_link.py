"""Gives a server its public address, by `--link` or `--public-url`, and makes that a way in."""

from functools import partial
from typing import TYPE_CHECKING

from velha_net.serving.entrance import LINK
from velha_net.serving.listener import LINK_KEY, Listener
from velha_net.tunnel.link import Link
from velha_protocol.addresses import Address
from velha_server.hub.ways import Ways
from velha_server.settings import KNOWN_HOSTS_NAME, TUNNEL_KEY_NAME, Settings

if TYPE_CHECKING:
    from velha_net.tunnel.opener import TunnelOpener


class PublicLink:
    def __init__(self, settings: Settings, listener: Listener, ways: Ways) -> None:
        self.link = Link(settings.ca_file, self._changed)
        self.opener = _new_opener(self.link, settings, ways)
        # What visitors come by. It may be a moment ahead of `address`, which has been proved.
        self.address_in_use = settings.public_url
        self._given = settings.public_url
        self._listener = listener
        self._ways = ways
        if self._given:
            listener.origins.add(self._given.origin)
            probe = partial(self.link.may_be_delivering, self._given)
            ways.use_link(str(self._given), probe, is_working=True)
        elif self.opener and self.opener.earlier_address:
            # A guest who is waiting to come back may get through it before our own probe does.
            self._use(self.opener.earlier_address)

    @property
    def address(self) -> Address | None:
        """For invites. A tunnel of our own has none until it has been seen to work."""
        return self._given or self.link.address

    async def run(self) -> None:
        """Call this once the listener is listening."""
        if self._given:
            await self.link.watch(self._given)
        elif self.opener:
            await self.opener.run(self._listener.add_side_port(LINK_KEY, LINK))

    def _changed(self, address: Address, is_up: bool) -> None:
        if not self._given:
            self._use(address)
        self._ways.note_link(is_up)

    def _use(self, address: Address) -> None:
        self.address_in_use = address
        self._listener.origins.add(address.origin)
        probe = partial(self.link.is_delivering, address)
        self._ways.use_link(str(address), probe, is_working=False)


def _new_opener(link: Link, settings: Settings, ways: Ways) -> "TunnelOpener | None":
    if settings.tunnels is None:
        return None
    from velha_net.tunnel.opener import TunnelOpener  # It loads cryptography.
    from velha_net.tunnel.ssh import SshFiles

    known_hosts = (settings.ssh_folder or settings.data) / KNOWN_HOSTS_NAME
    files = SshFiles(settings.data / TUNNEL_KEY_NAME, known_hosts)
    return TunnelOpener(link, settings.tunnels, files, ways.is_link_used)
