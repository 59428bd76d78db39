"""An MQTT client that keeps what it hears, as a dashboard would."""

import asyncio
import json
import logging
from contextlib import suppress

import aiomqtt

from tests.support.services import PASSWORDS
from tests.support.wire import PATIENCE


class Subscriber:
    def __init__(self, broker, topic, user="feed", **options):
        options["logger"] = logging.Logger("silent", logging.CRITICAL)  # Failures also raise.
        self.client = aiomqtt.Client(
            "127.0.0.1", broker.port, username=user, password=PASSWORDS.get(user), **options
        )
        self.heard = []
        self._topic = topic

    async def __aenter__(self):
        await self.client.__aenter__()
        await self.client.subscribe(self._topic)
        return self

    async def __aexit__(self, *_):
        with suppress(aiomqtt.MqttError):
            await self.client.__aexit__(None, None, None)
        with suppress(aiomqtt.MqttError):  # Or asyncio would log that nobody asked why it ended.
            async for _ in self.client.messages:
                pass

    async def until(self, **fields):
        """Return the next message whose JSON has these fields."""
        async with asyncio.timeout(PATIENCE):
            async for message in self.client.messages:
                self.heard.append(message)
                if fields.items() <= json.loads(message.payload).items():
                    return message
        return None

    @property
    def events(self):
        return [(message.topic.value, json.loads(message.payload)) for message in self.heard]
