"""Renames that outlast a power cut, and so reach the disk in the order that they were made."""

import os
from contextlib import suppress
from pathlib import Path


def move(file: Path, target: Path) -> None:
    file.replace(target)
    sync_folder(target.parent)
    sync_folder(file.parent)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
