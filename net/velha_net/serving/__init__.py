"""The server's end of a connection, in the order that a client meets it.

sockets, accepting   binding ports; taking sockets from them, before TLS
listener, capacity   taking each in; the limits on connections, and who is displaced at one
entrance, role       where each came in; what it is used for
http_connection      a socket until its one request is answered, or is upgraded
http_exchange, http  reading that request; responses, origins and proxies
connection           an open websocket: its state, and keeping either side from flooding the other
reader, frames       bytes into messages; the shortcuts for the commonest frames
outbox               writing together all that one turn of the event loop has sent
uplink               sharing out the bandwidth of a link or a relay
handler, ratelimit   the base class that decodes and answers requests; token buckets
"""
