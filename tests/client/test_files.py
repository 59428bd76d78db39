"""A player's own files, and what a player types."""

import os
from types import SimpleNamespace

import pytest

from velha_client.plain.commands import Command, parse_command
from velha_client.play import invitation, lookup
from velha_client.storage import home as home_folder
from velha_client.storage import seats
from velha_client.storage.seats import Hosting, SavedSeat, SeatFile
from velha_common.errors import Failure
from velha_net import interfaces
from velha_protocol.addresses import Address, RelayAddress
from velha_protocol.invites import Invite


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


def test_a_room_with_a_friend_is_stored_as_is_shared():
    path = home_folder.folder("seats") / "kept.json"
    path.write_text('{"format":1,"server":"http://box","room":"A","tokens":["t"],"is_shared":true}')
    file = SeatFile(path)
    assert file.read().is_with_friend
    file.write(file.read())
    assert '"is_shared":true' in path.read_text()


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


def adapter(name, *ips):
    return SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip) for ip in ips])


@pytest.mark.parametrize("vpn", ["tailscale0", "Tailscale Tunnel", "utun4"])
def test_wifi_comes_before_a_virtual_adapter_and_a_vpn_is_an_alternative(monkeypatch, vpn):
    adapters = [
        adapter("Hyper-V Virtual Ethernet Adapter", "172.20.0.1"),
        adapter(vpn, "100.64.0.7"),
        adapter("Intel(R) Wi-Fi 6 AX201 160MHz", "192.168.1.7"),
    ]
    monkeypatch.setattr(interfaces.ifaddr, "get_adapters", lambda: adapters)
    shown = invitation.to_host("K7M2QX", invitation.WaysIn(Hosting(None, 7333), None, None, False))
    assert shown.line == "velha join http://192.168.1.7:7333/r/K7M2QX"
    assert shown.notes[1:] == [
        "Over your VPN: velha join http://100.64.0.7:7333/r/K7M2QX",
        "For a friend anywhere: velha host --link, or --internet",
    ]


@pytest.mark.parametrize("content", [b"", b"\n", b"\0" * 64, b"\xef\xbb\xbf\r\n"])
def test_two_with_empty_keys_are_not_one_player(home, content):
    secrets = set()
    for _ in range(2):
        (home_folder.folder() / "identity.key").write_bytes(content)
        secrets.add(home_folder.secret_for(Address("box")))
    assert len(secrets) == 2


def test_the_invite_prefers_the_real_networks_address(monkeypatch):
    adapters = [
        adapter("lo", "127.0.0.1"),
        adapter("docker0", "172.17.0.1"),
        adapter("wlan0", ("fe80::1", 0, 3), ("fd00::7", 0, 0), "192.168.1.7"),
    ]
    monkeypatch.setattr(interfaces.ifaddr, "get_adapters", lambda: adapters)
    hosts = [
        invitation.address_for_guests(Hosting(host, 1)).host for host in (None, "::", "10.0.0.1")
    ]
    assert hosts == ["192.168.1.7", "fd00::7", "10.0.0.1"]
    assert interfaces.reach(hosts[0]) == "network"
    del adapters[1:]
    assert interfaces.reach(invitation.address_for_guests(Hosting(None, 1)).host) == "machine"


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


def test_the_host_is_told_who_runs_the_built_in_broker(monkeypatch):
    invite = Invite(RelayAddress("a" * 26), "K7M2QX")
    assert "127.0.0.1" in invitation.to_server(invite).notes[0]
    monkeypatch.delenv("VELHA_DEFAULT_RELAY")  # Nothing is dialled here.
    assert "best-effort broker run by Eclipse" in invitation.to_server(invite).notes[0]


async def test_a_damaged_seat_is_not_passed_over_in_silence_and_can_be_dropped(run):
    save("AAAAAA").release()
    (path := home_folder.folder("seats") / "odd.json").write_text("{")
    os.utime(path, (2**31 - 1, 2**31 - 1))
    for words in ([], ["--list"]):
        assert "--forget odd` drops it" in (await run("velha", "resume", *words)).err
    assert (await run("velha", "resume", "--forget", "odd")).status == 0
    assert (path.exists(), len(seats.unfinished())) == (False, 1)


async def test_a_list_of_many_seats_asks_only_for_the_latest(monkeypatch):
    async def peek(seat, seconds):
        asked.append(seat.room)

    asked = []
    monkeypatch.setattr(lookup, "_peek", peek)
    for number in range(50):
        save(f"ROOM{number}").release()
    assert (len(await lookup.unfinished_games()), len(asked)) == (50, 10)
