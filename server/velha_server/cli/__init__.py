"""The commands for whoever runs a server. `velha` mounts them beside the player's.

serve, running      reading a server's settings; running it as a service
admin, copy_store   those commands
options             those that they have in common
"""

from velha_server.cli import admin, copy_store, serve

COMMANDS = (serve.serve, admin.admin, copy_store.copy_store)
