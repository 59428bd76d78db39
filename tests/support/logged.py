"""Waits for a line of the log of a server in this process."""

import asyncio
import logging

import pytest

from tests.support.wire import PATIENCE


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "velha")
    news, handler = asyncio.Event(), logging.Handler()
    handler.emit = lambda record: news.set()

    async def wait(text):
        async with asyncio.timeout(PATIENCE):
            while text not in caplog.text:
                news.clear()
                await news.wait()

    logging.getLogger("velha").addHandler(handler)
    yield wait
    logging.getLogger("velha").removeHandler(handler)
