"""The messages, and the addresses that they are sent to. It does no I/O.

requests, replies    the messages
codec, schema        their JSON, and their JSON Schema
addresses, invites   where servers and brokers are; finding a room in pasted text
limits               the numbers that both ends agree on
proofs               a token's hash, and proving that one has it

Internal: see `velha_client` for the API.
"""
