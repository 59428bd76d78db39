import asyncio

import pytest

from velha_net.aio import run

# As uvloop reported it. The race behind it is too narrow to bring about in a test.
CLOSED = (
    "unable to perform operation on <TCPTransport closed=True reading=False 0x559600a4a800>; "
    "the handler is closed"
)


@pytest.mark.parametrize(("error", "is_logged"), [(CLOSED, False), ("a bug", True)])
def test_only_a_tls_write_to_a_closed_socket_goes_unlogged(
    error, is_logged, expected_errors, caplog
):
    async def fail():
        context = {"message": "Fatal error on SSL protocol", "exception": RuntimeError(error)}
        asyncio.get_running_loop().call_exception_handler(context)

    expected_errors.append("a bug")
    run(fail())
    assert (error in caplog.text) == is_logged
