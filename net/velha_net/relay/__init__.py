"""Playing through an MQTT broker that can neither read nor alter the game.

Packets carry a byte stream, and ordinary TLS and the ordinary websocket run inside it.
docs/relay.md is the specification.

host, guest           the two ends
packets, stream       what is published, and the byte stream that it carries
certificate           the host's key, and the ticket that names it
brokers, connection   staying connected to each broker; one connection to one
probes                the host's messages to itself
"""
