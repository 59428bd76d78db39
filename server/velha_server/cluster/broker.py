"""A node's connection to the broker, and the retained status that says whether it is there."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from velha_net.mqtt import SUBSCRIPTION_REFUSED, MqttClient, Publication
from velha_protocol.addresses import BrokerAddress
from velha_protocol.codec import encode
from velha_server.cluster import feed
from velha_server.cluster.hints import Hints, hint_topic
from velha_server.hub.node import Node

log = logging.getLogger("velha.mqtt")


def node_status(name: str, status: str) -> Publication:
    level = re.sub(r"[^A-Za-z0-9._-]", "_", name)[:64]  # One topic level, with no wildcard.
    payload = encode({"node": level, "status": status})
    return Publication(f"{feed.ROOT}/nodes/{level}/status", payload, qos=1, retain=True)


@asynccontextmanager
async def connected(node: Node, address: BrokerAddress, name: str) -> AsyncIterator[MqttClient]:
    connection = _NodeConnection(node, address, name)
    async with connection.client.running():
        try:
            yield connection.client
        finally:
            connection.leave()


class _NodeConnection:
    def __init__(self, node: Node, address: BrokerAddress, name: str) -> None:
        self._node = node
        self._online, self._offline = node_status(name, "online"), node_status(name, "offline")
        self._is_outage_logged = False
        topics = [self._online.topic, *([hint_topic(node)] if node.store.cluster else [])]
        self.client = MqttClient(address, topics, self, will=self._offline)
        self._hints = Hints(node, self.client) if node.store.cluster else None
        node.on_change.append(partial(feed.publish, self.client))

    def connected(self) -> None:
        self._is_outage_logged = False
        log.info("connected to the MQTT broker")
        self.client.publish(self._online, is_urgent=True)
        if self._hints:
            self._hints.probe()
            self._node.follow(self._node.rooms)  # Hints may have been missed.

    def disconnected(self, cause: str) -> None:
        if self._hints:
            self._hints.stop_probing()
        if cause == SUBSCRIPTION_REFUSED:
            cause += "; its ACL must allow velha/# and velha-nodes/#"
        if not self._is_outage_logged:
            log.warning("no MQTT broker (%s); games go on", cause)
        self._is_outage_logged = True

    def received(self, topic: str, payload: bytes) -> None:
        if self._hints and topic != self._online.topic:
            self._hints.received(payload)
        elif payload == self._offline.payload:
            # An earlier process had this name, and the broker has only now sent its last will.
            self.client.publish(self._online, is_urgent=True)

    def leave(self) -> None:
        if self._hints:
            self._hints.stop_probing()
        self.client.publish(self._offline)
