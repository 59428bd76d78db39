"""A node's connection to the broker, and the retained status that says whether it is there."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from velha_protocol.addresses import BrokerAddress
from velha_protocol.codec import encode
from velha_protocol.net.mqtt import MqttClient, Publication
from velha_server.cluster import feed
from velha_server.cluster.hints import Hints
from velha_server.hub.node import Node

log = logging.getLogger("velha.mqtt")


def node_status(name: str, status: str) -> Publication:
    level = re.sub(r"[^A-Za-z0-9._-]", "_", name)[:64]  # One topic level, with no wildcard.
    payload = encode({"node": level, "status": status})
    return Publication(f"{feed.ROOT}/nodes/{level}/status", payload, qos=1, retain=True)


@asynccontextmanager
async def connected(node: Node, address: BrokerAddress, name: str) -> AsyncIterator[MqttClient]:
    online, offline = node_status(name, "online"), node_status(name, "offline")
    client = MqttClient(address, will=offline)
    client.topics.append(online.topic)
    hints = Hints(node, client) if node.store.is_shared else None
    is_outage_logged = False

    def on_connect() -> None:
        nonlocal is_outage_logged
        is_outage_logged = False
        log.info("connected to the MQTT broker")
        client.publish(online, is_urgent=True)
        if hints:
            hints.probe()
            node.follow(node.rooms)  # Hints may have been missed.

    def on_disconnect(cause: str) -> None:
        nonlocal is_outage_logged
        if hints:
            hints.stop_probing()
        if "subscription" in cause:
            cause += "; its ACL must allow velha/# and velha-nodes/#"
        if not is_outage_logged:
            log.warning("no MQTT broker (%s); games go on", cause)
        is_outage_logged = True

    def on_message(topic: str, payload: bytes) -> None:
        if hints and topic != online.topic:
            hints.received(payload)
        elif payload == offline.payload:
            # An earlier process had this name, and the broker has only now sent its last will.
            client.publish(online, is_urgent=True)

    client.on_connect, client.on_disconnect = on_connect, on_disconnect
    client.on_message = on_message
    node.on_change.append(lambda changes: feed.publish(client, changes))
    async with client.running():
        try:
            yield client
        finally:
            if hints:
                hints.stop_probing()
            client.publish(offline)
