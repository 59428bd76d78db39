"""How messages travel.

serving/         the server's end of a connection
dial, dialing/   the client's end, for any kind of address; and for a direct one
relay/           a byte stream through an MQTT broker
tunnel/          a public https address, from an ssh -R service
discovery/       finding a server on the local network by a room's code
mqtt             an MQTT client, for the relay and the cluster
interfaces       this machine's addresses
aio              the event loop, and background tasks
options          the commands' options for all of these

Internal: see `velha_client` for the API.
"""
