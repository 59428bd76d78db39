"""The commands for whoever runs a server. `velha` mounts them beside the player's."""

from velha_server.cli import admin, copy_store, serve

COMMANDS = (serve.serve, admin.admin, copy_store.copy_store)
