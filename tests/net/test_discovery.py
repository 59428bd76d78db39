"""What a search accepts of a server's list of tags. Nothing here leaves loopback."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from velha_net.discovery import search, tags
from velha_protocol.addresses import Address


@pytest.mark.parametrize(
    ("days_off", "is_found"), [(0, True), (-1, True), (1, True), (2, False), (-400, False)]
)
async def test_only_a_day_near_today_is_accepted(monkeypatch, days_off, is_found):
    day, server = tags.today() + days_off, Address("127.0.0.1")
    tag = tags.tag(tags.room_key("K7M2QX", day), "name", server.host, server.port)
    monkeypatch.setattr(search, "_fetch_tags", AsyncMock(return_value=[str(day), tag]))
    one = search._Search("K7M2QX", None)
    await one._check("name", server)
    assert one._found.done() == is_found


@pytest.mark.parametrize(
    ("answer", "is_found"),
    [
        ("HTTP/1.1 200 OK\r\nContent-Length: {size}\r\n\r\n{tags}", True),
        (
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{size:x}\r\n{tags}\r\n0\r\n\r\n",
            True,
        ),
        ("HTTP/1.1 404 Not Found\r\nContent-Length: {size}\r\n\r\n{tags}", False),
        ("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{tags}", False),
        ("HTTP/1.1 200 OK\r\n\r\n{tags}" + " " * search.MAX_ANSWER_BYTES, False),
        ("SSH-2.0-other\r\n\r\n{tags}", False),
        ("", False),
    ],
    ids=["plain", "chunked", "an error", "cut short", "too long", "not HTTP", "nothing"],
)
async def test_only_a_whole_and_successful_answer_is_read(stack, answer, is_found):
    async def reply(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(answer.format(size=len(listed), tags=listed).encode())
        writer.close()

    fake = await stack.enter_async_context(await asyncio.start_server(reply, "127.0.0.1", 0))
    day, server = tags.today(), Address(*fake.sockets[0].getsockname())
    listed = f"{day}\n{tags.tag(tags.room_key('K7M2QX', day), 'name', server.host, server.port)}\n"
    one = search._Search("K7M2QX", None)
    await one._check("name", server)
    assert one._found.done() == is_found
