"""Finding a server on the local network by a room's code, which neither side ever announces.

A server announces a random name over multicast DNS. Whoever hears it may ask for tags that prove
which rooms it has, and a guest sends its code only to a server with the right tag.
docs/relay.md is the specification.

announcer, search   the server's side, and the guest's
tags                the proof that a server has a room
proof               the proof that it holds a seat there
mdns                multicast DNS
"""

import os


def is_enabled() -> bool:
    return os.getenv("VELHA_DISCOVERY", "").strip().lower() not in ("0", "false", "no", "off")
