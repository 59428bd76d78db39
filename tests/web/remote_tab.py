"""A tab driven over a browser's own remote protocol, for what Playwright cannot do."""

import asyncio
import itertools
import json

from tests.support.wire import PATIENCE


class RemoteTab:
    """Chromium's and Firefox's protocols share their framing. A subclass adds `evaluate`."""

    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count(1)

    async def command(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params}
        await self._socket.send(json.dumps(request))
        async with asyncio.timeout(PATIENCE):
            while (reply := json.loads(await self._socket.recv())).get("id") != request["id"]:
                pass
        assert "error" not in reply and "exceptionDetails" not in reply["result"], reply
        return reply["result"]

    async def until(self, condition):
        """Wait until a JavaScript expression is true, and return it."""
        return await self.evaluate(f"""new Promise((resolve) => {{
            const check = () => {{ const value = {condition}; if (value) resolve(value) }};
            new MutationObserver(check).observe(
                document, {{ subtree: true, childList: true, attributes: true }});
            check();
        }})""")

    async def shows(self, element_id, text):
        await self.until(f"document.getElementById('{element_id}')?.textContent.includes({text!r})")
