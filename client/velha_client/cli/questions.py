"""Asking before a command does what cannot be undone."""

import sys

from velha_client.plain.commands import parse_command


def is_confirmed(question: str) -> bool:
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip()
    return bool(answer) and parse_command(answer).verb == "yes"
