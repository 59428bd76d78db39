"""The wire protocol, and both ends of a connection.

requests, replies    the messages
codec, schema        their JSON, and their JSON Schema
addresses, invites   where servers and brokers are; finding a room in pasted text
limits               the numbers that both ends agree on
text, errors         other people's text, made safe; `Failure`, which is shown as advice
proofs               a token's hash, and proving that one has it
net/                 how messages travel
common/              what the commands of several packages need

Internal: see `velha_client` for the API.
"""
