"""The real command on a pseudo-terminal: a whole game, and the state it leaves the terminal in."""

import asyncio
import os
import signal

import pytest

from tests.support.terminal import Terminal
from tests.support.wire import PATIENCE

CTRL_C = "\x03"


@pytest.fixture
def velha(stack, monkeypatch):
    monkeypatch.setenv("VELHA_NAME", "Ana")  # Or the full screen asks for one.

    async def start(*arguments):
        terminal = Terminal()
        await terminal.start(*arguments)
        stack.push_async_callback(terminal.close)
        return terminal

    return start


@pytest.fixture
async def rui(server, connect):
    wire = await connect(server)
    await wire.do("create", name="Rui")
    wire.invite = f"{server.url}r/{wire.room}"
    return wire


async def test_plain_mode_takes_a_seat_by_its_link_after_asking(velha, rui):
    other = await velha("join", "--plain", f"{rui.invite}#{rui.token}")
    await other.expect("Type yes")
    other.type("yes\n")
    await other.expect("Waiting for an opponent")
    assert await rui.close_code() == 4001


async def test_a_whole_game(velha, rui):
    ana = await velha("join", rui.invite, "--name", "Ana")
    await ana.expect("Waiting for Rui")
    for cell, keys in [((0, 0), "\r"), ((2, 2), "\x1b[A "), ((1, 0), "21")]:
        await rui.do("move", row=cell[0], col=cell[1])
        await ana.expect("\a")
        ana.type(keys)
        await rui.until(lambda state: state["turn"] != "O")
    await ana.expect(r"Ana \(O\) wins with the line from 0 1 to 2 1")
    ana.type("q")
    status, left = await ana.ending()
    assert (status, "resume" in left) == (0, False)


async def test_ctrl_c_in_the_menu(velha):
    ana = await velha()
    await ana.expect("Host a game")
    ana.type(CTRL_C)
    assert (await ana.ending())[0] == 130


@pytest.mark.parametrize(("stop", "expected"), [(CTRL_C, 130), (signal.SIGTERM, 143)])
async def test_stopping_a_hosted_game_keeps_the_seat(velha, home, stop, expected):
    ana = await velha("host", "--host", "127.0.0.1", "--port", "0")
    await ana.expect("velha join http")
    if stop == CTRL_C:
        ana.type(CTRL_C)
    else:
        ana.child.send_signal(stop)
    status, left = await ana.ending()
    assert (status, "Your seat is kept" in left) == (expected, True)
    assert len(list((home / "seats").glob("*.json"))) == 1


async def test_a_failure_is_explained_once_the_terminal_is_restored(velha, server):
    status, left = await (await velha("join", f"{server.url}r/222222")).ending()
    assert (status, "velha: There is no such room" in left) == (1, True)


@pytest.mark.parametrize(
    ("command", "status", "said"), [("ban", 1, "has banned you"), ("close", 0, "has no winner")]
)
async def test_plain_mode_says_what_the_host_did(velha, rui, run, tmp_path, command, status, said):
    ana = await velha("join", rui.invite, "--plain", "--name", "Ana")
    await ana.expect("Type help")
    target = "Ana" if command == "ban" else rui.room
    await run("velha", "admin", command, target, "--yes", "--data", tmp_path / "data")
    await ana.expect(said)
    assert (await ana.ending())[0] == status
    if command == "close":
        assert "no winner" in (await run("velha", "history")).out


async def test_plain_mode_goes_back_with_a_restored_server(
    velha, rui, run, server, start_server, tmp_path
):
    ana = await velha("join", rui.invite, "--plain")
    await ana.expect("Type help")
    (restored := tmp_path / "restored").mkdir()
    await run("velha", "admin", "backup", restored / "velha.db", "--data", tmp_path / "data")
    await rui.do("move", row=1, col=1)
    await ana.expect("played 1 1")
    await server.stop()
    await start_server(port=server.port, data=restored)
    await ana.expect("the game went back")


async def test_plain_mode_keeps_a_half_typed_line_and_restores_the_terminal(velha, rui):
    ana = await velha("join", rui.invite, "--plain")
    await ana.expect("Type help")
    ana.type("say he")
    await ana.expect("say he")
    await rui.do("move", row=0, col=0)
    await ana.expect(r"Your turn.*\r\nsay he")
    ana.type("llo\r")
    assert (await rui.next("chat"))["text"] == "hello"

    ana.type("1")
    await ana.expect(r"hello[\s\S]*1")
    ana.type(CTRL_C)
    status, left = await ana.ending()
    assert (status, "Your seat is kept" in left) == (130, True)


@pytest.mark.parametrize("mode", [(), ("--plain",)])
async def test_a_latin_1_terminal_can_chat(velha, rui, mode):
    ana = await velha("join", rui.invite, *mode)
    await ana.expect("Waiting for Rui")
    ana.type(b"say ol\xe1\r" if mode else b"\x1b[99999999999u\xff\xfetol\xe1\r")
    # In a UTF-8 locale, readline drops the byte before plain mode sees it.
    assert (await rui.next("chat"))["text"] == ("ol" if mode else "ol\N{REPLACEMENT CHARACTER}")


@pytest.mark.parametrize("mode", [(), ("--plain",)])
async def test_a_closed_terminal_ends_the_client_though_sighup_is_ignored(velha, rui, home, mode):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The child inherits it.
    ana = await velha("join", rui.invite, *mode)
    signal.signal(signal.SIGHUP, before)
    await ana.expect("Waiting for Rui")
    ana.hang_up()
    assert await asyncio.wait_for(ana.child.wait(), PATIENCE) == 129
    assert len(list((home / "seats").glob("*.json"))) == 1


async def test_no_report_of_a_size_ends_the_game(velha, rui):
    ana = await velha("join", rui.invite)
    await ana.expect("Waiting for Rui")
    for size in ("24;80;0;0", "0;0;0;0", "99999;99999;1;1"):
        ana.type(f"\x1b[?2048;1$y\x1b[48;{size}t\x1b[<35;10;10M")
    ana.type("\r")
    await ana.expect("not your turn")


async def test_no_report_plays_a_move(velha, rui):
    ana = await velha("join", rui.invite)
    await rui.until(status="playing")
    await rui.do("move", row=0, col=0)
    await ana.expect("Your turn")
    ana.type("\x1b[6;20;10t\x1b[>1;4000;21c22")
    assert (await rui.until(ply=2))["last"] == [2, 2]


@pytest.mark.parametrize("letter", ["\N{CYRILLIC SMALL LETTER ES}", "ψ", "ב"])
async def test_ctrl_c_quits_in_a_layout_with_no_latin_letters(velha, rui, letter):
    ana = await velha("join", rui.invite)
    await ana.expect("Waiting for Rui")
    ana.type(f"\x1b[{ord(letter)};5u")
    assert (await ana.ending())[0] == 130


async def test_ctrl_c_while_velha_loads_prints_nothing(run):
    code = (
        "import sys\nclass Interrupt:\n    def find_spec(self, name, *_):\n"
        "        if name in ('asyncio', 'click', 'msgspec'): raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Interrupt())\n"
        "from velha_client.cli import main\nsys.exit(main())"
    )
    assert await run("python", "-c", code) == (130, "", "")


async def test_shapes_asks_again_and_takes_what_its_command_line_takes(stack):
    terminal = Terminal()
    await terminal.start(command="shapes")
    stack.push_async_callback(terminal.close)
    terminal.type("circle\rRetângulo 4\rab\r\r2\r3\r")
    status, shown = await terminal.ending()
    assert status == 0 and "****\r\n*  *\r\n****" in shown
    assert all(text in shown for text in ("not a shape", "one visible symbol", "from 3 to 1000"))


async def test_ctrl_z_suspends_and_gives_the_terminal_back(velha, rui):
    ana = await velha("join", rui.invite)
    await ana.expect("Waiting for Rui")
    ana.type("\x1a")
    await asyncio.to_thread(os.waitid, os.P_PID, ana.child.pid, os.WSTOPPED | os.WNOWAIT)
    assert ana.modes == ana._first_modes
    ana.child.send_signal(signal.SIGCONT)
    await rui.do("move", row=0, col=0)
    await ana.expect("Your turn")


async def test_the_screen_is_drawn_again_after_sigstop_and_can_still_be_quit(velha, rui):
    ana = await velha("join", rui.invite)
    await ana.expect("Waiting for Rui")
    ana.child.send_signal(signal.SIGSTOP)
    await asyncio.to_thread(os.waitid, os.P_PID, ana.child.pid, os.WSTOPPED | os.WNOWAIT)
    ana.child.send_signal(signal.SIGCONT)
    await ana.expect(r"Waiting for Rui[\s\S]*Waiting for Rui")
    ana.type(CTRL_C)
    assert (await ana.ending())[0] == 130


SIGCONT_IN_A_WRITE = """
import queue, signal

def put_under_the_lock(self, item, put=queue.Queue._put):
    put(self, item)
    if "Your turn" in str(item):
        queue.Queue._put = put
        signal.raise_signal(signal.SIGCONT)

queue.Queue._put = put_under_the_lock
"""


async def test_a_signal_in_the_middle_of_a_write_hangs_nothing(velha, rui, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SIGCONT_IN_A_WRITE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    ana = await velha("join", rui.invite)
    await ana.expect("Waiting for Rui")
    await rui.do("move", row=0, col=0)
    await ana.expect(r"Your turn[\s\S]*\x1b\[\?1049h[\s\S]*Your turn")
    ana.type(CTRL_C)
    assert (await ana.ending())[0] == 130


@pytest.mark.parametrize(
    ("command", "if_not"), [("resign", "did not resign"), ("leave", "is kept")]
)
async def test_plain_mode_asks_before_resigning(velha, rui, command, if_not):
    ana = await velha("join", rui.invite, "--plain")
    await ana.expect("Type help")
    for answer, reply in (("yes please no", if_not), ("yes", "resigned")):
        ana.type(f"{command}\r")
        await ana.expect("Resign this game")
        ana.type(f"{answer}\r")
        await ana.expect(reply)


async def test_plain_mode_offers_the_computer_while_waiting(velha, server):
    ana = await velha("quick", "--server", server.url, "--plain")
    await ana.expect("Type computer")
    ana.type("computer\r")
    await ana.expect(r"against Medium bot[\s\S]*Type help")
    ana.type("1 1\r")
    await ana.expect(r"Medium bot \(O\) played")
