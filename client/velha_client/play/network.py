"""Which of this machine's addresses a friend can use, and how far an address reaches."""

import ipaddress
from typing import Literal

import ifaddr

Reach = Literal["machine", "network", "internet"]

# Container bridges and tunnels have addresses too, but a friend in the room is rarely behind one.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg")


def lan_addresses() -> list[str]:
    """List this machine's addresses, likeliest first. Nothing is dialled to find them."""
    ranked = []
    for adapter in ifaddr.get_adapters():
        is_virtual = adapter.nice_name.lower().startswith(_VIRTUAL)
        for entry in adapter.ips:
            ip = ipaddress.ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0])
            if not (ip.is_loopback or ip.is_link_local):
                ranked.append(((is_virtual, ip.version, ip.is_global), str(ip)))
    return [ip for _, ip in sorted(ranked)]


def reach(host: str) -> Reach:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        is_nearby = "." not in host or host.endswith((".local", ".lan", ".home.arpa"))
        return "machine" if host == "localhost" else "network" if is_nearby else "internet"
    return "machine" if ip.is_loopback else "internet" if ip.is_global else "network"
