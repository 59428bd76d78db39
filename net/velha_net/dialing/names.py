"""Looks up a server's addresses."""

import asyncio
import socket

from aiohappyeyeballs import AddrInfoType

from velha_protocol.addresses import Address


async def look_up(server: Address) -> list[AddrInfoType]:
    loop = asyncio.get_running_loop()
    return list(await loop.getaddrinfo(server.host, server.port, type=socket.SOCK_STREAM))


async def resolve(server: Address) -> list[str]:
    return list(dict.fromkeys(str(entry[4][0]) for entry in await look_up(server)))
