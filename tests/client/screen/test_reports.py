"""A terminal's reports are never read as keys, and keys are never taken for reports."""

import pytest

from velha_client.screen.driver import InputReader

REPORTS = [
    "\x1b[4;480;800t",
    "\x1b[48;24;80;0;0t",
    "\x1b[?2048;1$y",
    "\x1b[>1;4000;21c",
    "\x1b[?65;1;2;3;4;6;9;15;16;17;18;21;22;28c",
    "\x1b[?997;1n",
    "\x1b[?1u",
    "\x1b[0n",
    "\x1b[99999999999u",
    "\x1b[<35;-1;10M",
    "\x1b_Gi=1;OK\x1b\\",
    "\x1bP>|tmux 3.3a\x1b\\",
    "\x1b]11;rgb:1111/2222/0000\x07",
    "\x1b]52;c;" + "MTIx" * 40 + "\x1b\\",
]
KEYS = {
    "\x1b": ["escape"],
    "\x1b\x1b[A": ["escape", "up"],
    "\x1bOA": ["up"],
    "\x1b[[A": ["f1"],
    "\x1b[5~": ["pageup"],
    "\x1b[99;5u": ["ctrl+c"],
    "\x1b[97;;97:98u": ["a", "b"],
    "\x1b[<0;10;10M": ["MouseDown"],
    "\x1b[I": ["AppFocus"],
    "\x1b[200~12 ç\x1b[201~": ["Paste"],
}


def read(*texts):
    reader = InputReader()
    messages = [each for text in texts for each in reader.read(text, is_silent=False)]
    messages += reader.read("", is_silent=True)
    return [getattr(message, "key", type(message).__name__) for message in messages]


@pytest.mark.parametrize("report", REPORTS, ids=ascii)
def test_a_report_is_dropped_even_if_it_comes_in_two_reads(report):
    for cut in range(len(report)):
        assert read(f"a{report[:cut]}", f"{report[cut:]}b") == ["a", "b"]


@pytest.mark.parametrize("text", KEYS, ids=ascii)
def test_keys_clicks_and_pastes_pass_even_a_character_at_a_time(text):
    assert read(text) == read(*text) == KEYS[text]
