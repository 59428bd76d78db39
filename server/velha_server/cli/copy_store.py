"""`velha copy-store`."""

from pathlib import Path

import click

from velha_net.aio import run
from velha_server.cli.options import data_folder, setting
from velha_server.store.transfer import copy_to_postgres


@click.command("copy-store", epilog="Example: velha copy-store --store postgresql://HOST/velha")
@data_folder
@setting("--store", metavar="URL", required=True, help="An empty PostgreSQL database.")
def copy_store(data: Path, store: str) -> None:
    """Copy a stopped server's games and ratings to PostgreSQL."""
    counts = run(copy_to_postgres(data, store))
    print("Copied " + ", ".join(f"{count} {table}" for table, count in counts.items()) + ".")
