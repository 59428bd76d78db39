"""Joins the commands into one, and turns each expected ending into a message and a status."""

import io
import os
import sys

import click

from velha_client.cli import bots, browse, play, replay, tournament
from velha_client.text.failures import explain, print_failure
from velha_client.text.i18n import use_language
from velha_common.errors import Failure

velha = play.menu
for command in (
    *play.COMMANDS,
    tournament.tournament,
    *bots.COMMANDS,
    *browse.COMMANDS,
    replay.replay,
):
    velha.add_command(command)


def run_command() -> int:
    use_language()
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A name may be outside the locale's alphabet.
    try:
        # On Windows, click would expand the * of --allow-origin to file names.
        return int(velha(prog_name="velha", standalone_mode=False, windows_expand_args=False) or 0)
    except click.ClickException as error:
        _translated(error).show()
        return error.exit_code
    except Failure as failure:
        print_failure(failure)
        return 1
    except click.Abort:
        return 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print(f"velha: {error}", file=sys.stderr)
        return 1


def _translated(error: click.ClickException) -> click.ClickException:
    if isinstance(error, click.UsageError) and isinstance(cause := error.__cause__, Failure):
        text = error.format_message().replace(str(cause), explain(cause))
        return click.UsageError(text, error.ctx)
    return error
