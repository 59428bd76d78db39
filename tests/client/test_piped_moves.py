"""Moves from a file or a pipe, however they were saved."""

import pytest

GAME = "0 0\nsay olá\n1 0\n0 1\n1 1\n0 2\n"


@pytest.mark.parametrize(
    "saved",
    [
        GAME.replace("\n", "\r\n").encode("utf-16"),
        GAME.replace("\n", "\r").encode("cp1252"),
        GAME[:4].encode("utf-8-sig") + GAME[4:].encode("utf-8-sig"),
    ],
    ids=["utf-16", "cp1252", "two files joined"],
)
async def test_a_saved_game_is_played(run, saved):
    ending = await run("velha", "local", stdin=saved)
    assert (ending.status, "says: olá" in ending.out) == (0, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_each_line_acts_as_it_arrives(spawn, encoding):
    velha = await spawn("velha", "local")
    first = "00\n".encode(encoding)
    velha.type(first)
    await velha.expect("played 0 0")
    velha.type("00\nsay olá █\n".encode(encoding).removeprefix(first))
    await velha.expect("says: olá █")
