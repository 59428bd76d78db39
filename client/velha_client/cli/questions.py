"""Asking before a command does what cannot be undone."""

import sys

from velha_client.plain.commands import is_yes


def is_confirmed(question: str) -> bool:
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip()
    return is_yes(answer)
