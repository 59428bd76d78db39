"""Mounts the server's commands under `velha`, without making a player wait for them to load."""

import click


class WithServerCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        self._mount()
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self._mount()
        return super().get_command(ctx, cmd_name)

    def _mount(self) -> None:
        from velha_server.cli import COMMANDS

        for command in COMMANDS:
            self.add_command(command)
