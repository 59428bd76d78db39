"""Options of several of the server's commands. Each is also an environment variable."""

from pathlib import Path
from typing import Any

import click

from velha_common.files import user_folder
from velha_common.options import Decorator

MAX_DAYS = 36_500


def setting(flag: str, **attributes: Any) -> Decorator:
    variable = "VELHA_" + flag.removeprefix("--").upper().replace("-", "_")
    return click.option(flag, envvar=variable, **attributes)


data_folder = setting(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: user_folder() / "server",
    help="Folder for the SQLite database.",
)
