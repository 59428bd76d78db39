"""The server's end of a connection, in the order that a client meets it.

sockets, accepting   binding ports; taking sockets from them, before TLS
listener, tally      deciding who gets in; counting them by address
entrance             where each came in
http_connection      a socket until its one request is answered, or is upgraded
http_exchange, http  reading that request; responses, origins and proxies
connection           an open websocket: its state, and keeping either side from flooding the other
reader, frames       bytes into messages; the shortcuts for the commonest frames
outbox               writing together all that one turn of the event loop has sent
handler, ratelimit   the base class that decodes and answers requests; token buckets
"""
