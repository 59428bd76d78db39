"""What the proxies that tests put in a connection's way have in common."""


def abort(transport):
    """asyncio's own raises if the transport was closed with data to send, and has since sent it."""
    if not transport.is_closing() or transport.get_write_buffer_size():
        transport.abort()
