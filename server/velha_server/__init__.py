"""The server, and the only judge of the rules. Each line imports only from those below it.

cli/                      `velha serve`, `admin` and `copy-store`
app                       putting a server together, and taking it apart
admin/                    what `velha admin` does
public_link               the public address, as a way in
settings, web/            a server's options; the web page
cluster/                  MQTT, for other nodes and the public feed
logs, activity, metrics   the log's format; counts of games and limits; those for Prometheus
hub/                      connections, rooms in memory, and the way to the store
store/                    all the SQL
tournaments/              a tournament, and all that can happen to it
rooms/                    a room, and all that can happen to it

Internal: see `velha_client` for the API.
"""
