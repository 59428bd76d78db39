"""Machines and cables made of network namespaces. Nothing in them can reach the real network."""

import itertools
import secrets
import subprocess

import pytest

from tests.support.programs import program


class Machine:
    def __init__(self, ip_command, name):
        self.name = name
        self.prefix = (ip_command, "netns", "exec", name)  # Put it before a command to run it here.
        self._ip_command = ip_command

    def ip(self, arguments):
        subprocess.run([self._ip_command, "-n", self.name, *arguments.split()], check=True)


class Lab:
    """Runs inside `with`, which removes every machine."""

    def __init__(self):
        self._ip = program("ip", "iproute2", "-V")
        self._machines = []
        self._cables = itertools.count()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for machine in self._machines:
            subprocess.run([self._ip, "netns", "delete", machine.name], check=True)

    def machine(self):
        machine = Machine(self._ip, f"velha-{secrets.token_hex(4)}")
        if subprocess.run([self._ip, "netns", "add", machine.name], capture_output=True).returncode:
            pytest.skip("needs to make network namespaces; run as root on Linux")
        self._machines.append(machine)
        machine.ip("link set lo up")
        return machine

    def cable(self, first, first_ip, second, second_ip):
        """Join two machines, and return the name that the interface has on both."""
        name = f"eth{next(self._cables)}"
        first.ip(f"link add {name} type veth peer name {name} netns {second.name}")
        for machine, ip in ((first, first_ip), (second, second_ip)):
            machine.ip(f"address add {ip}/24 dev {name}")
            machine.ip(f"link set {name} up")
        return name
