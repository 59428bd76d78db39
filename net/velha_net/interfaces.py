"""Which of this machine's addresses a friend can use, and how far an address reaches."""

import errno
import ipaddress
import re
import socket
from enum import IntEnum
from typing import Literal, NamedTuple

import ifaddr

Reach = Literal["machine", "network", "internet"]

# On Linux and macOS an adapter has a short name; on Windows, a description.
_VPN = re.compile(
    r"^(tun|tap|utun|wg|zt|ham|ppp|ipsec)|tailscale|wireguard|wintun|zerotier|hamachi|vpn", re.I
)
_VIRTUAL = re.compile(
    r"^(docker|br-|bridge|veth|virbr|vmnet|vbox|lx[cd]br|podman|cni)"
    r"|hyper-v virtual|virtualbox|vmware virtual|wi-fi direct|bluetooth",
    re.I,
)


class Kind(IntEnum):
    """In the order that a friend is likely to be behind each."""

    LAN = 0
    VPN = 1
    VIRTUAL = 2  # For containers and virtual machines.


class OwnAddress(NamedTuple):
    ip: str
    kind: Kind


def own_addresses(host: str | None = None) -> list[OwnAddress]:
    """List what a server bound to `host` answers on, likeliest first. Nothing is dialled."""
    bound, ranked = (host or "").strip("[]"), []
    for adapter in ifaddr.get_adapters():
        name = adapter.nice_name
        kind = (
            Kind.VPN if _VPN.search(name) else Kind.VIRTUAL if _VIRTUAL.search(name) else Kind.LAN
        )
        for entry in adapter.ips:
            ip = ipaddress.ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0])
            is_served = bound in ("", str(ip), "0.0.0.0" if ip.version == 4 else "::")
            if is_served and not (ip.is_loopback or ip.is_link_local):
                ranked.append(((kind, ip.version, ip.is_global), OwnAddress(str(ip), kind)))
    return [address for _, address in sorted(ranked)]


def has_address(ip: str) -> bool:
    """Whether this machine has the address just now. Nothing is sent."""
    family = socket.AF_INET6 if ":" in ip else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as sock:
            sock.bind((ip, 0))
    except OSError as error:  # Any other error, such as too many open files, says nothing of it.
        return error.errno != errno.EADDRNOTAVAIL
    return True


def reach(host: str) -> Reach:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        is_nearby = "." not in host or host.endswith((".local", ".lan", ".home.arpa"))
        return "machine" if host == "localhost" else "network" if is_nearby else "internet"
    return "machine" if ip.is_loopback else "internet" if ip.is_global else "network"
