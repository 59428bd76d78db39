"""Moves a server's clock on, so that no test waits for it."""

from velha_server.hub.room_writer import IDLE

DAY = 24 * 60 * 60


async def pass_time(server, seconds):
    await server.node.store.query("UPDATE clock SET ms = ms + $1", int(seconds * 1000))
    await server.node.beat()
    await server.node.sweep()
    for live in list(server.node.rooms.values()):
        if live.writer.phase is IDLE:
            live.on_idle()  # Its timer was set by the old time.


def as_if_restarted(server, code):
    """Pause a game as a host's restart does, but with its players still connected."""
    live = server.node.room(code)
    return live.writer.run(lambda room, now: room.on_hold("host_stopped").changed(now))
