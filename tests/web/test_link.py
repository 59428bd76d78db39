"""A phone in another home plays by the built-in services' names, inside network namespaces."""

import base64
import hashlib
import shlex
import sys
from pathlib import Path

import asyncssh
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.async_api import expect

from tests.support.namespaces import Lab
from tests.support.programs import program
from tests.support.wire import PATIENCE
from tests.web.chromium import FLAGS, find_chromium
from tests.web.conftest import CONTEXT, async_fixture
from tests.web.pages import IN_BROWSER, button, click, move, phone, shows, take_seat

pytestmark = IN_BROWSER

SERVICES = {"srv.us": "10.73.0.1", "localhost.run": "10.73.0.2"}
STAND_IN = Path(__file__).parents[1] / "support/tunnel_service.py"
# Gives the command a terminal for its input, as a player has: a piped game keeps no room.
ON_A_TERMINAL = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]))"


class World:
    """Two homes with no route to each other, and the services on a machine between them."""

    def __init__(self, lab, spawn, folder):
        self.host, self.guest, self._middle = lab.machine(), lab.machine(), lab.machine()
        self._spawn, self._folder = spawn, folder
        for address in SERVICES.values():
            self._middle.ip(f"address add {address}/32 dev lo")
        for number, home in enumerate((self.host, self.guest), 1):
            lab.cable(home, f"10.73.{number}.2", self._middle, f"10.73.{number}.1")
            home.ip(f"route add 10.73.0.0/24 via 10.73.{number}.1")
        authority = trustme.CA()
        self._front = authority.issue_cert("*.srv.us", "*.lhr.life")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self._front.private_key_and_cert_chain_pem.write_to_path(folder / "front.pem")
        asyncssh.generate_private_key("ssh-ed25519").write_private_key(folder / "host_key")
        (folder / "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in SERVICES.items()))

    async def start_service(self, name):
        arguments = (STAND_IN, name, SERVICES[name], self._folder)
        service = await self._spawn(sys.executable, *arguments, prefix=self._middle.prefix)
        await service.expect("ready")
        return service

    def velha(self, *arguments):
        # `ip netns exec` makes a mount namespace too, so only this command sees these names.
        names = ("sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', self._folder / "hosts")
        prefix = (*self.host.prefix, *names, sys.executable, "-c", ON_A_TERMINAL)
        env = {"VELHA_DEFAULT_TUNNEL": " ".join(SERVICES), "VELHA_CA": str(self._folder / "ca.pem")}
        return self._spawn("velha", *arguments, "--plain", "--name", "Ana", prefix=prefix, env=env)

    def launch_chromium(self, browser_type):
        script = self._folder / "chromium"
        command = shlex.join(map(str, [*self.guest.prefix, find_chromium()]))
        script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        script.chmod(0o700)
        key = x509.load_pem_x509_certificate(self._front.cert_chain_pems[0].bytes()).public_key()
        digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
        names = f"MAP *.srv.us {SERVICES['srv.us']}, MAP *.lhr.life {SERVICES['localhost.run']}"
        flags = [
            *(flag for flag in FLAGS if "resolver" not in flag),
            f"--host-resolver-rules={names}, MAP * ~NOTFOUND",
            f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}",
        ]
        return browser_type.launch(executable_path=script, args=flags)


@pytest.fixture
def world(stack, spawn, tmp_path):
    program("ssh", "openssh-client", "-V")
    return World(stack.enter_context(Lab()), spawn, tmp_path)


@async_fixture
async def open_on_phone(world, browser, stack):
    chromium = await stack.enter_async_context(await world.launch_chromium(browser.browser_type))
    context = await chromium.new_context(**CONTEXT | phone(360, 740))
    context.set_default_timeout(PATIENCE * 1000)
    await context.clock.install()
    errors = []
    context.on("weberror", lambda failure: errors.append(failure.error))

    async def open_tab(url):
        page = await context.new_page()
        await page.goto(url)
        return page

    yield open_tab
    assert errors == []


async def play(ana, cell):
    await ana.expect("Your turn")
    ana.type(f"{cell}\n")


async def quit_(ana):
    ana.type("quit\n")
    assert (await ana.ending()).status == 0


async def test_a_phone_finishes_a_timed_game_across_restarts_and_plays_again_tomorrow(
    world, open_on_phone
):
    service = await world.start_service("srv.us")
    ana = await world.velha("host", "--link", "--clock", 60)
    link = (await ana.expect(r"https://[a-z2-7]{26}\.srv\.us/r/\w{6}"))[0]
    await ana.expect("a free, best-effort service run by one person")
    page = await open_on_phone(link)
    assert not await page.evaluate("fetch('/metrics').then(response => response.ok)")
    await take_seat(page, "Rui")
    await play(ana, "0 0")
    await shows(page, status="Your turn.")

    await service.kill()
    await ana.expect("Paused: the host's link was lost")
    await world.start_service("srv.us")
    await move(page, 1, 0)
    await play(ana, "0 1")
    await shows(page, status="Your turn.")

    await quit_(ana)
    await shows(page, trouble="The host has closed the game.")
    ana = await world.velha("resume")
    await move(page, 1, 1)
    await play(ana, "0 2")
    await shows(page, status="You lose.")
    await quit_(ana)
    await shows(page, trouble="This link brings you back, with the score.")
    await click(button(page, "Review"))
    await shows(page, review_title="Ana (X) × Rui (O)")
    await page.close()

    page = await open_on_phone(link)
    await expect(page.get_by_role("heading")).to_have_text("Waiting for the host…")
    ana = await world.velha("again")
    await click(button(page, "Accept the rematch"))
    await ana.expect("Game 2")
    await move(page, 1, 1)
    ana.type("resign\nyes\n")
    await ana.expect(r"Score: Ana \(O\) 1, Rui \(X\) 1")


async def test_the_fallback_gives_a_new_link_at_each_start_and_the_phone_its_seat_back(
    world, open_on_phone
):
    await world.start_service("localhost.run")
    ana = await world.velha("host", "--link")
    link = (await ana.expect(r"https://\w+\.lhr\.life/r/\w{6}"))[0]
    await take_seat(await open_on_phone(link), "Rui")
    await play(ana, "0 0")
    await ana.expect("Waiting for Rui")
    assert "The tunnel service srv.us is down" in ana.out
    await quit_(ana)

    ana = await world.velha("resume")
    new_link, token = (await ana.expect(r"(https://\w+\.lhr\.life/r/\w{6})(#\w+)")).groups()
    assert new_link != link
    await shows(await open_on_phone(new_link), invited_to="ask the host for the link")
    page = await open_on_phone(new_link + token)
    await click(button(page, "Return as Rui"))
    await move(page, 1, 1)
    assert page.url == new_link
    await page.reload()
    await play(ana, "2 2")
    await move(page, 0, 1)
