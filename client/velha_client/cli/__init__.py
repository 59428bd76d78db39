"""The `velha` command.

root                 all of them as one, and how it ends
play, browse, bots   commands that take a seat, that make one request, and that run bots
tournament, replay   the commands that organise one, and that review a game
doctor               finding the step of a connection that fails
options, questions   what those share; asking before what cannot be undone
group                mounting the server's commands
"""


def main() -> int:
    try:
        from velha_client.cli.root import run_command  # Here, since Ctrl-C may come as it loads.

        return run_command()
    except KeyboardInterrupt:
        return 130
