"""As much of compose.yaml and the image as can be checked without a container engine."""

import json
import re
import subprocess

import pytest
import trustme

from tests.support.programs import works
from tests.support.services import DEPLOY
from velha_server.store.base import StoreError


def services(*options):
    commands = (("docker-compose",), ("docker", "compose"))
    command = next((c for c in commands if works(*c, "version", says="Compose version")), None)
    if not command:
        pytest.skip("needs Docker Compose 2; for instance: conda install docker-compose")
    file = ("--file", DEPLOY.parent / "compose.yaml")
    done = subprocess.run(
        [*command, *file, *options, "config", "--format=json"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)["services"]


def test_with_no_profile_there_is_one_server():
    assert list(services()) == ["server"]


def test_the_cluster_publishes_only_a_balancer_that_knows_its_nodes():
    cluster = services("--profile", "cluster")
    assert sorted(cluster) == ["balancer", "broker", "database", "node1", "node2"]
    assert [name for name, service in cluster.items() if "ports" in service] == ["balancer"]
    assert all("healthcheck" in service or "build" in service for service in cluster.values())

    def address(name):
        return cluster[name]["networks"]["cluster"]["ipv4_address"]

    upstreams = re.findall(r"server ([\d.]+):7333", (DEPLOY / "nginx-balancer.conf").read_text())
    assert upstreams == [address("node1"), address("node2")]
    for node in ("node1", "node2"):
        assert cluster[node]["environment"]["VELHA_TRUSTED_PROXY"] == address("balancer")


@pytest.mark.parametrize("is_secure", [False, True])
async def test_the_images_health_check_follows_healthz(
    is_secure, start_server, run, tmp_path, expected_errors
):
    expected_errors.append("the store is failing")
    pem = tmp_path / "server.pem"
    trustme.CA().issue_cert("example.org").private_key_and_cert_chain_pem.write_to_path(pem)
    server = await start_server(listen={"tls_cert": pem if is_secure else None})
    env = {"VELHA_PORT": str(server.port), "VELHA_TLS_CERT": str(pem) if is_secure else ""}

    async def status():
        return (await run("python", DEPLOY / "healthcheck.py", env=env)).status

    assert await status() == 0
    server.node.store.health.failed(StoreError("the disk is full"))
    assert await status() == 1
    await server.stop()
    assert await status() == 1


def test_the_server_can_have_a_link(monkeypatch):
    last_stage = (DEPLOY.parent / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    assert re.search(r"apt-get install .*openssh-client", last_stage)
    monkeypatch.setenv("VELHA_TUNNEL", "tunnel.test")
    assert services()["server"]["environment"]["VELHA_TUNNEL"] == "tunnel.test"
