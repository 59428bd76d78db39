"""`velha admin`. It works on the store itself, so the right to use it is the right to open that.

reports    what a host can look at
commands   what they can change
backup     where a copy may go
restore    putting one back
scratch    where either keeps a copy that is not whole yet
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from velha_common.errors import Failure
from velha_server.store import open_store
from velha_server.store.base import Store, StoreError
from velha_server.store.sqlite_file import database_in


@asynccontextmanager
async def opened(url: str | None, folder: Path) -> AsyncIterator[Store]:
    if url is None:
        database_in(folder)
    try:
        store = await open_store(url, folder, as_admin=True)
        try:
            yield store
        finally:
            await store.close()
    except StoreError as error:
        raise Failure(
            "The store failed ({cause}). The command is safe to run again.", cause=error
        ) from error
