"""The history reads only the games that it shows, and its totals are right whatever happens."""

import shutil
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from velha_client.cli.root import velha
from velha_client.storage import history, totals
from velha_client.storage import home as files
from velha_protocol.codec import decode_reply, encode
from velha_protocol.replies import GamePlayer, Result

FIXTURES = Path(__file__).parents[1] / "fixtures"
WON = decode_reply(next(FIXTURES.glob("format-3/games/*.json")).read_bytes())


def game(number, **changes):
    return replace(WON, summary=replace(WON.summary, game=number, ended_at=number, **changes))


def write_as_released(review):
    (files.folder("games") / history.file_name(review.summary)).write_bytes(encode(review))


def counts():
    (total,) = totals.against_opponents_in(history.page(1, 1).games)
    return total.counts


def output_of(*words):
    result = CliRunner().invoke(velha, words, catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


@pytest.fixture
def reads(monkeypatch):
    """The names of the games' files that are read."""
    names, open_file = [], Path.open

    def noted(path, mode="r", *arguments, **options):
        if path.parent.name == "games" and "r" in mode:
            names.append(path.name)
        return open_file(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", noted)
    return names


@pytest.mark.parametrize("count", [50, 500])
def test_only_the_page_and_the_games_since_last_time_are_read(reads, count):
    for number in range(1, count):
        write_as_released(game(number))
    output_of("history")
    history.save(game(count))
    reads.clear()
    assert f"Against Rui: {count} won, 0 lost, 0 drawn." in output_of("history")
    assert len(reads) == 20 + 1


@pytest.mark.parametrize("words", [["50"], ["G2YREX", "--game", "1"], ["AAAAAA"]])
def test_a_replay_reads_no_other_game(reads, words):
    for number in range(1, 51):
        write_as_released(game(number))
    write_as_released(game(0, room="AAAAAA"))
    shown = msgspec.json.decode(output_of("replay", *words, "--json"))["summary"]
    assert (shown["game"], len(set(reads))) == (0 if words == ["AAAAAA"] else 1, 1)


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_a_releases_folder_opens_whole(folder, home):
    shutil.copytree(folder / "games", home / "games")
    assert "Room G2YREX. Against Rui: 1 won, 0 lost, 0 drawn." in output_of("history")
    assert history.find("G2YREX", 1) == WON


def test_a_releases_games_against_the_computer_count_together():
    players = [GamePlayer("Ana", "X"), GamePlayer("Hard bot", "O")]
    write_as_released(game(1, room="AAAAAA", players=players))
    history.save(game(2, room="BBBBBB", players=players), "hard")
    assert counts() == {"won": 2}


def test_practice_and_games_with_no_outcome_count_in_no_total():
    history.save(game(1, practice=True))
    for number, reason in enumerate(["abandoned", "called_off", "full"], 2):
        history.save(game(number, result=Result(None, reason, None)))
    assert counts() == {"drawn": 1}


def test_an_index_that_a_slower_terminal_wrote_is_not_believed(home):
    for number in (1, 2, 3):
        history.save(game(number))
    assert counts() == {"won": 3}
    stale = (home / "totals.json").read_bytes()
    history.save(game(1, practice=True))
    (home / "games" / history.file_name(game(2).summary)).unlink()
    history.save(game(4, result=Result("O", "resign", None)))
    assert counts() == {"won": 1, "lost": 1}
    (home / "totals.json").write_bytes(stale)
    assert counts() == {"won": 1, "lost": 1}


@pytest.mark.parametrize("content", [b"", b'{"a":[1', b"[]", b"\xff", None])
def test_an_index_that_is_damaged_or_cannot_be_written_changes_no_total(home, content):
    history.save(game(1))
    if content is None:
        (home / "totals.json").mkdir()
    else:
        (home / "totals.json").write_bytes(content)
    assert counts() == {"won": 1}


def test_a_damaged_game_counts_once_it_is_mended(home):
    history.save(game(2))
    (home / "games" / history.file_name(game(1).summary)).write_bytes(b"{")
    assert counts() == {"won": 1}
    history.save(game(1))
    assert counts() == {"won": 2}
