"""Saved state: every reply of a live collection, in order, in SQLite.

Only replies are stored, never a crawler's insides, so a saved crawl outlives changes to them.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import filelock

from netharvest.errors import InputError, require

FORMAT_VERSION = 1
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS replies (number INTEGER PRIMARY KEY, reply TEXT NOT NULL);
    PRAGMA user_version = {version};
    COMMIT;
"""


class Journal:
    """Values are JSON. Each write is committed before it returns."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def replies(self) -> Iterator[dict[str, Any]]:
        for (reply,) in self._database.execute("SELECT reply FROM replies ORDER BY number"):
            yield json.loads(reply)

    def append(self, reply: dict[str, Any]) -> None:
        self._database.execute("INSERT INTO replies (reply) VALUES (?)", [json.dumps(reply)])

    def retract(self, count: int) -> None:
        """Forget the last few replies."""
        newest = "SELECT number FROM replies ORDER BY number DESC LIMIT ?"
        self._database.execute(f"DELETE FROM replies WHERE number IN ({newest})", [count])

    def recall(self, name: str) -> Any:
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    def remember(self, name: str, value: Any) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])


@contextmanager
def open_journal(path: Path, subject: dict[str, Any]) -> Iterator[Journal]:
    """`subject` says what is being collected. Replies about anything else are not mixed in."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            filelock.FileLock(path.with_suffix(".lock"), timeout=0),
            closing(sqlite3.connect(path, isolation_level=None)) as database,
        ):
            (version,) = database.execute("PRAGMA user_version").fetchone()
            require(version <= FORMAT_VERSION, f"{path} is from a newer netharvest; upgrade")
            database.executescript(_SCHEMA.format(version=FORMAT_VERSION))
            journal = Journal(database)
            if database.execute("SELECT 1 FROM replies LIMIT 1").fetchone():
                for key, saved in journal.recall("subject").items():
                    require(
                        saved == subject.get(key),
                        f"{path.parent} holds replies for another {key}. Choose another folder.",
                    )
            journal.remember("subject", subject)
            yield journal
    except filelock.Timeout:
        raise InputError(f"{path.parent} is in use by another run") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: {error}") from None
