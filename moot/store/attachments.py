"""Files that came with chat messages. Each is kept for as long as a thread names it."""

import shutil
from pathlib import Path

from moot.paths import Places
from moot.store.database import Tables
from moot.store.store import Store


def folder_for(places: Places, message_id: str) -> Path:
    return places.attachments / message_id.replace(":", "-")


def remove_unused(places: Places, store: Store) -> None:
    """A message that has not been acted on yet keeps its files."""

    def unused(tables: Tables) -> list[Path]:
        folders = [
            folder
            for folder in places.attachments.glob("*")
            if tables.get("seen", folder.name.replace("-", ":")) is not None
        ]
        for _, thread in tables.scan("threads") if folders else ():
            folders = [folder for folder in folders if f"/{folder.name}/".encode() not in thread]
        return folders

    for folder in store.database.read(unused):
        shutil.rmtree(folder, ignore_errors=True)
