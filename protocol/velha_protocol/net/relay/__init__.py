"""Playing through an MQTT broker that can neither read nor alter the game.

Packets carry a byte stream, and ordinary TLS and the ordinary websocket run inside it.
docs/relay.md is the specification.
"""
