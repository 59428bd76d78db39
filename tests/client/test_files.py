"""A player's own files, and what a player types."""

from types import SimpleNamespace

import pytest

from velha_client.plain.commands import Command, parse_command
from velha_client.play import hosting, network
from velha_client.storage import home as home_folder
from velha_client.storage import seats
from velha_client.storage.seats import Hosting, SavedSeat, SeatFile
from velha_protocol.addresses import Address
from velha_protocol.errors import Failure


def save(room):
    file = SeatFile.new()
    file.write(SavedSeat(server="http://box", room=room, tokens=("t",)))
    return file


def test_the_last_free_seat_is_taken():
    first, second, _busy = save("AAAAAA"), save("BBBBBB"), save("CCCCCC")
    first.release()
    second.release()
    _held, seat = seats.take_seat("AAAAAA")
    assert seat.room == "AAAAAA"
    assert [seat.room for seat in seats.free_seats()] == ["BBBBBB"]
    _also_held, seat = seats.take_seat(None)
    assert seat.room == "BBBBBB"
    with pytest.raises(Failure, match="another terminal"):
        seats.take_seat(None)


@pytest.mark.parametrize(
    ("content", "advice"), [('{"format":2}', "newer"), ("{", "cannot be read")]
)
def test_a_seat_that_cannot_be_read_is_named_and_kept(content, advice):
    path = home_folder.folder("seats") / "odd.json"
    path.write_text(content)
    with pytest.raises(Failure, match=advice):
        seats.take_seat(None)
    save("AAAAAA").release()
    assert [seat.room for seat in seats.free_seats()] == ["AAAAAA"]
    assert path.read_text() == content


def test_each_server_gets_its_own_lasting_secret(home):
    here, there = Address("here"), Address("there")
    assert (
        home_folder.secret_for(here)
        == home_folder.secret_for(here)
        != home_folder.secret_for(there)
    )
    assert (home / "identity.key").stat().st_mode & 0o077 == 0


def test_an_unusable_home_gets_advice(home):
    home.write_text("a file")
    with pytest.raises(Failure, match="VELHA_HOME"):
        SeatFile.new()


def test_the_invite_prefers_the_real_networks_address(monkeypatch):
    def adapter(name, *ips):
        return SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip) for ip in ips])

    adapters = [
        adapter("lo", "127.0.0.1"),
        adapter("docker0", "172.17.0.1"),
        adapter("wlan0", ("fe80::1", 0, 3), ("fd00::7", 0, 0), "192.168.1.7"),
    ]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
    hosts = [hosting.shared_address(Hosting(host, 1)).host for host in (None, "::", "10.0.0.1")]
    assert hosts == ["192.168.1.7", "fd00::7", "10.0.0.1"]
    assert network.reach(hosts[0]) == "network"
    del adapters[1:]
    assert network.reach(hosting.shared_address(Hosting(None, 1)).host) == "machine"


@pytest.mark.parametrize(
    "line", ["1 2", "1,2", "(1, 2)", "12", " 1\t2\r\n", "[1;2]", "\uff11 \uff12"]
)
def test_moves_as_people_type_them(line):
    assert parse_command(line) == Command("move", cell=(1, 2))


@pytest.mark.parametrize("line", ["1", "123", "1 2 3", "a b", "1.2", "9" * 5000 + " 1", "quit now"])
def test_unreadable_lines(line):
    assert parse_command(line).verb == "unreadable"


def test_commands():
    assert parse_command("-1 0").cell == (-1, 0)
    assert [parse_command(line).verb for line in ("QUIT\n", "/revanche")] == ["quit", "rematch"]
    assert parse_command("say Olá,\tRui\r\n") == Command("say", "Olá, Rui")
