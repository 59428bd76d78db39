"""Makes servers answer the handshake as the releases before revision 2 do."""

TOO_OLD = (
    "That server runs an older Velha. Ask its host to upgrade, or open the invite in a browser."
)
# For a child process. Its own client asks for that revision too, so it can host.
AS_OLDER_SERVER = """
import velha_protocol.limits as limits
limits.SUBPROTOCOL, limits.SUBPROTOCOLS = "velha.v1", ("velha.v1",)
"""


def downgrade(monkeypatch):
    """For every server in this process, from its next connection on."""
    monkeypatch.setattr("velha_net.serving.http_connection.SUBPROTOCOLS", ("velha.v1",))
