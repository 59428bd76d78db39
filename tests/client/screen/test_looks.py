"""Small windows, few colours and few characters."""

import re
from importlib import resources

import pytest
from babel.messages.mofile import read_mo
from textual.geometry import Size

from velha_client.play import games, plans
from velha_client.screen import charset
from velha_client.screen.board import windows
from velha_client.text.drawing import needs_ascii
from velha_client.text.i18n import use_language
from velha_protocol.requests import Create


@pytest.mark.parametrize("size", [4, 5, 9])
async def test_the_whole_board_shows_at_80x24_and_in_the_smallest_window(terminal, size):
    def assert_whole():
        assert bia.text.count("┼") == (size - 1) ** 2
        assert re.search(r"\s+".join(map(str, range(size))), bia.text)
        assert re.findall(r"(?m)^ +(\d) .*│.*│.*│", bia.text)[-1] == str(size - 1)

    async with terminal(plans.Local(Create(size=size))) as bia:
        await bia.see("Your turn", "q quit", "┼")
        assert_whole()
        width, height = windows(games.BY_SIZE[size])[1]
        await bia.pilot.resize_terminal(width, height - 1)
        await bia.see("too small", gone="┼")
        await bia.pilot.resize_terminal(width, height)
        await bia.see("┼", gone="too small")
        assert_whole()


def test_every_size_fits_80x24():
    assert all(Size(80, 24).region.contains_region(windows(r)[1].region) for r in games.OFFERED)


@pytest.mark.parametrize("is_ascii", "01")
async def test_ultimate_fits_from_its_smallest_window_up(terminal, monkeypatch, is_ascii):
    monkeypatch.setenv("VELHA_ASCII", is_ascii)
    async with terminal(plans.Local(Create(variant="ultimate"))) as bia:
        for window in (windows(games.BY_VARIANT["ultimate"])[1], (100, 30), (130, 45)):
            await bia.pilot.resize_terminal(*window)
            await bia.see("Your turn", "q quit", " next ", gone="too small")
            rows = re.findall(r"(?m)^ +(\d) [║#].*[║#]", bia.text)
            assert (rows, bia.text.isascii()) == (list("012345678"), is_ascii == "1")


async def test_without_colour_the_chosen_line_is_still_marked(terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with terminal() as bia:
        await bia.see("Host a game")
        segments = [segment for strip in bia.strips for segment in strip if segment.style]
        assert all(s.style.color is None or s.style.color.is_default for s in segments)
        assert "".join(s.text for s in segments if s.style.reverse).strip() == "1  Host a game"


async def test_the_ascii_fallback_covers_portuguese_too(terminal, monkeypatch):
    monkeypatch.setenv("VELHA_ASCII", "1")
    use_language("pt")
    async with terminal(name="B" * 32) as bia:
        for keys, text in [
            ([], "Historico"),
            (["4"], "Relogio"),
            (["up", "right", "enter"], "Sua vez"),
            ([*"00"], "jogou"),
            (["?"], "ausencia"),
            (["escape", *"10011102"], "venceu"),
            (["v"], "Inicio"),
        ]:
            bia.press(*keys)
            await bia.see(text)
            assert bia.text.isascii(), bia.text


def test_every_character_of_a_translation_has_a_stand_in():
    with (resources.files("velha_common") / "locale/pt_BR.mo").open("rb") as file:
        catalog = "".join(f"{message.id}{message.string}" for message in read_mo(file))
    assert {char for char in catalog if not charset._stand_in(char).isascii()} == set()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "pt_BR.UTF-8"}, False),
        ({}, False),
        ({"LANG": "pt_BR.ISO-8859-1"}, True),
        ({"LANG": "en_US.utf8", "LC_ALL": "C"}, True),
        ({"LANG": "en_US.UTF-8", "TERM": "linux"}, True),
        ({"LANG": "en_US.UTF-8", "VELHA_ASCII": "1"}, True),
        ({"LANG": "C", "VELHA_ASCII": "0"}, False),
    ],
)
def test_when_ascii_is_chosen(monkeypatch, variables, expected):
    for name in ("VELHA_ASCII", "LC_ALL", "LC_CTYPE", "LANG", "TERM"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert needs_ascii() is expected
