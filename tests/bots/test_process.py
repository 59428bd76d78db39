"""What beginners' files do, and what is said about it."""

import asyncio
from pathlib import Path

import pytest

from velha_client.bots import process
from velha_client.bots.process import BotFailure, BotProcess
from velha_game.position import Position
from velha_game.values import make_rules

CENTRE_TAKEN = Position.start(make_rules()).after(4)
CHOOSE = "def choose(game):\n    "
CORNER = CHOOSE + "return 0, 2\n"


async def answer(file, until=lambda: asyncio.Event().wait()):
    bot = BotProcess(file)
    try:
        await bot.start()
        return await bot.choose(CENTRE_TAKEN, until)
    finally:
        bot.stop()


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("\ndef choose(game)\n", ", line 2: SyntaxError: expected ':'"),
        ("choose = 3", ": there is no function choose(game)."),
        ("name = input()", ", line 1: EOFError"),
        ("import sys\nsys.exit(3)", ", line 2: SystemExit: 3"),
        (CHOOSE + "import os; os._exit(7)", ": its process ended, with status 7."),
        (CHOOSE + "import random; random.choice([])", ", line 2: IndexError"),
        (CHOOSE + "return choose(game)", ", line 2: RecursionError"),
        (CHOOSE + "game.after(1, 1)", ", line 2: ValueError: Row 1, column 1 is taken"),
        (CHOOSE + "raise OSError('\\x1b[2J\\ud800')", ", line 2: OSError: \ufffd[2J\ufffd"),
        (CHOOSE + "if game: return 1, 1\n    return 0, 0", ", line 2: the cell (1, 1) is taken."),
        (CHOOSE + "return -1, 0", ", line 2: (-1, 0) is off the board."),
        (CHOOSE + "pass", ", line 2: choose returned None, not"),
        (CHOOSE + "return True, False", ", line 2: choose returned (True, False), not"),
        (CHOOSE + "return 0.0, 1", ", line 2: choose returned (0.0, 1), not"),
        (CHOOSE + "return {0, 1}", ", line 2: choose returned {0, 1}, not"),
    ],
)
async def test_a_failure_has_its_reason_and_line(write, source, said):
    with pytest.raises(BotFailure) as caught:
        await answer(write("bot.py", source))
    assert str(caught.value).startswith("bot.py" + said)


@pytest.mark.parametrize(
    "source",
    [
        CORNER.replace("\n", "\r\n").encode("utf-8-sig"),
        ("# coding: koi8-r\nassert 'я' == '\\u044f'\n" + CORNER).encode("koi8-r"),
        "print('x' * 10**6)\n" + CHOOSE + "import os; os.write(1, b'{'); return [0, 2]",
        "class Two:\n    def __index__(self): return 2\n" + CHOOSE + "return 0, Two()",
        "from helper import choose",
        "import random, statistics\n" + CORNER + "if __name__ == '__main__': input()",
    ],
)
async def test_harmless_habits_are_allowed(write, source):
    write("helper.py", CORNER)
    for name in ("random.py", "statistics.py"):
        write(name, "1 / 0")
    assert await answer(write("bot.py", source)) == (0, 2)


@pytest.mark.parametrize(
    "source",
    [
        ("name = 'João'\n" + CORNER).encode("latin-1"),
        (CORNER + "# 5 €\n").encode("cp1252"),
        CORNER.encode("utf-16"),
        ("# coding: klingon\n" + CORNER).encode(),
    ],
)
async def test_a_file_that_python_cannot_read_is_refused_with_the_cause(write, run, source):
    file = write("bot.py", source)
    assert "SyntaxError" in (await run("python", file)).err
    with pytest.raises(BotFailure, match=r"^bot\.py: Python cannot read it \(.*cod.*as UTF-8"):
        await answer(file)


async def test_a_bot_opens_the_files_beside_it(write):
    write("ana/move.txt", "0 2")
    source = CHOOSE + "return [int(word) for word in open('move.txt').read().split()]"
    assert await answer(write("ana/bot.py", source)) == (0, 2)


async def test_an_endless_loop_is_found(write, monkeypatch):
    monkeypatch.setattr(process, "WHERE_SECONDS", 60)
    looping = asyncio.Event()

    def on_connect(reader, writer):
        writer.close()
        looping.set()

    async def until():
        await looping.wait()

    async with await asyncio.start_server(on_connect, "127.0.0.1") as listener:
        loop = f"while True: socket.create_connection({listener.sockets[0].getsockname()}).recv(1)"
        with pytest.raises(BotFailure, match=r"^bot\.py, line 3: still thinking"):
            await answer(write("bot.py", f"import socket\n{CHOOSE}{loop}"), until)


async def test_a_file_that_never_finishes_loading_is_stopped(write, monkeypatch):
    monkeypatch.setattr(process, "LOAD_SECONDS", 0.1)
    with pytest.raises(BotFailure, match="too long to load"):
        await answer(write("bot.py", "while True: pass"))


def test_any_file_gives_a_name_that_a_server_takes():
    names = [process.name_of(Path(name)) for name in ("a\x1b.py", " .py", "x" * 40 + ".py")]
    assert names == ["a\ufffd", "bot", "x" * 32]


@pytest.mark.parametrize(
    ("helper", "said"),
    [
        ("def best():\n\n    return 1 / 0", "line 3: ZeroDivisionError"),
        ("\ndef best(:", "line 2: SyntaxError"),
        ("import json\ndef best(): json.loads('')", "line 2: JSONDecodeError"),
    ],
)
async def test_an_error_in_another_of_the_bots_files_is_placed_there(write, helper, said):
    write("ana/tactics.py", helper)
    with pytest.raises(BotFailure) as caught:
        await answer(write("ana/mine.py", f"import tactics\n{CHOOSE}tactics.best()"))
    assert str(caught.value).startswith(f"{Path('ana/tactics.py')}, {said}")


async def test_a_bot_unpickles_its_own_class_as_its_script_saved_it(write, run):
    source = (
        "import pickle\nclass Brain:\n    move = 0, 2\n"
        f"{CHOOSE}return pickle.load(open('brain', 'rb')).move\n"
        "if __name__ == '__main__':\n    open('brain', 'wb').write(pickle.dumps(Brain()))"
    )
    assert (await run("python", write("bot.py", source))).status == 0
    assert await answer(Path("bot.py")) == (0, 2)


async def test_a_bot_may_use_a_pool_of_spawned_processes(write):
    source = (
        "import multiprocessing\ndef double(n): return 2 * n\n"
        f"{CHOOSE}with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        return pool.map(double, [0, 1])"
    )
    assert await answer(write("bot.py", source)) == (0, 2)
