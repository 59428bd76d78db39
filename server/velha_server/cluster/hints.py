"""Tells other nodes which rooms to read again, and carries chat.

A room records the nodes that have connections in it, so each hint goes only where it is needed.
A hint carries no state: whatever the broker does, players see only what the store has.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from velha_common.text import printable
from velha_net.mqtt import MqttClient, Publication
from velha_protocol.codec import UNREADABLE, encode
from velha_protocol.replies import Chat
from velha_server.hub.node import Node
from velha_server.rooms.room import Room
from velha_server.store.base import Change

PROBES = 5
PROBE_SECONDS = 1.0

log = logging.getLogger("velha.mqtt")


class Hint(msgspec.Struct, omit_defaults=True):
    changed: list[str] = []
    chats: list[tuple[str, Chat]] = []


def hint_topic(node: Node, to: int | None = None) -> str:
    """Return the topic of the node with the number `to`, or by default this node's own."""
    # Outside velha/, where the feed's readers could see the codes of private rooms.
    return f"velha-nodes/v1/{node.store.cluster}/{to or node.clock.membership.me}"


class Hints:
    def __init__(self, node: Node, client: MqttClient) -> None:
        self._node = node
        self._client = client
        self._me = node.clock.membership.me
        self._unsent: defaultdict[int, Hint] = defaultdict(Hint)
        self._probe_timer: asyncio.TimerHandle | None = None
        node.on_change.append(self._changed)
        node.on_chat.append(self._said)

    def probe(self, tries: int = PROBES) -> None:
        """Send this node a hint. A broker may accept a subscription, and drop all its messages."""
        self.stop_probing()
        if not tries:
            log.error(
                "the MQTT broker delivers nothing under velha-nodes/, so moves cross between nodes "
                "slowly and chat does not; its ACL must let this user read and write velha-nodes/#"
            )
            return
        self._client.publish(Publication(hint_topic(self._node), encode(Hint())), is_urgent=True)
        loop = asyncio.get_running_loop()
        self._probe_timer = loop.call_later(PROBE_SECONDS, self.probe, tries - 1)

    def stop_probing(self) -> None:
        if self._probe_timer:
            self._probe_timer.cancel()

    def _changed(self, changes: Sequence[Change]) -> None:
        for change in changes:
            for hint in self._hints_for(change.before.nodes if change.before else set()):
                hint.changed.append(change.after.code)

    def _said(self, room: Room, chat: Chat) -> None:
        for hint in self._hints_for(room.nodes):
            hint.chats.append((room.code, chat))

    def _hints_for(self, nodes: set[int]) -> list[Hint]:
        """Everything from one turn of the event loop shares a message."""
        others = nodes - {self._me}
        if others and not self._unsent:
            asyncio.get_running_loop().call_soon(self._send)
        return [self._unsent[node] for node in others]

    def _send(self) -> None:
        for node, hint in self._unsent.items():
            self._client.publish(
                Publication(hint_topic(self._node, node), encode(hint)), is_urgent=True
            )
        self._unsent.clear()

    def received(self, payload: bytes) -> None:
        try:
            hint = msgspec.json.decode(payload, type=Hint)
        except UNREADABLE:
            return
        if not (hint.changed or hint.chats):
            self.stop_probing()
        self._node.follow(hint.changed)
        for code, chat in hint.chats:
            self._node.deliver_chat(
                code, Chat(printable(chat.name), printable(chat.text), chat.seat, chat.seq)
            )
