import asyncio
from types import SimpleNamespace

import pytest

from velha_net.aio import run


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_tls_write_that_finds_its_socket_closed_prints_no_traceback(is_closed):
    reported = []

    async def fail():
        loop = asyncio.get_running_loop()
        loop.default_exception_handler = reported.append
        loop.call_exception_handler(
            {
                "message": "Fatal error on SSL protocol",
                "exception": RuntimeError("the handler is closed"),
                "transport": SimpleNamespace(is_closing=lambda: is_closed),
            }
        )

    run(fail())
    assert len(reported) == (not is_closed)
