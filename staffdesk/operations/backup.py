"""A backup is a folder with the SQLite database as of one moment, the key and `company.toml`."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from staffdesk.errors import Conflict, Invalid, NotFound
from staffdesk.persistence.engines import LOCK_WAIT_SECONDS, engine_for
from staffdesk.settings import Settings

_DATABASE = "staffdesk.db"
_BESIDE_IT = ("secret.key", "company.toml")  # the key is what matches id card numbers on import


def back_up(settings: Settings, folder: Path) -> None:
    """Safe while servers run. The folder appears whole, or not at all. Nothing is migrated."""
    database = _file_of(settings)
    if not database.is_file():
        raise NotFound("no_database", f"There is no database at {database}.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Conflict("backup_exists", f"{folder} is there already. Name a new folder.")
    with _staged_beside(folder) as staged:
        _snapshot(database, staged / _DATABASE)
        for file in (settings.home / name for name in _BESIDE_IT):
            if file.exists():
                _copy(file, staged / file.name)
        if folder.exists():
            folder.rmdir()
        staged.rename(folder)


def restore(settings: Settings, folder: Path) -> None:
    """Only where it would replace nothing."""
    database = _file_of(settings)
    if not (folder / _DATABASE).is_file():
        raise NotFound("no_backup", f"{folder} is not a folder that `staffdesk backup` made.")
    files = {folder / n: settings.folder() / n for n in _BESIDE_IT if (folder / n).exists()}
    differing = [to for kept, to in files.items() if to.exists() and _differ(kept, to)]
    # SQLite would replay a log that was left behind into the restored file.
    for present in (database, database.with_name(f"{database.name}-wal"), *differing):
        if present.exists():
            problem = f"{present} is in the way. Stop the server, and move that folder aside."
            raise Conflict("restore_would_replace", problem)
    with _staged_beside(database) as staged:
        _snapshot(folder / _DATABASE, staged / _DATABASE)
        for kept, to in files.items():
            _copy(kept, to)
        (staged / _DATABASE).rename(database)


def _file_of(settings: Settings) -> Path:
    if not settings.database_url:
        return settings.home / _DATABASE
    url = engine_for(settings.database_url).url
    if url.get_backend_name() != "sqlite":
        problem = (
            "This command is for SQLite. Use pg_dump or mysqldump --single-transaction, and keep"
            f" {' and '.join(_BESIDE_IT)} from {settings.home} with the dump."
        )
        raise Invalid("not_sqlite", problem)
    return Path(str(url.database))


@contextmanager
def _staged_beside(target: Path) -> Iterator[Path]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".staffdesk-") as scratch:
            (staged := Path(scratch, "copy")).mkdir(0o700)
            yield staged
    except (OSError, sqlite3.Error) as error:
        raise Invalid("copy_failed", f"{target} was not written: {error}.") from None


def _snapshot(source: Path, target: Path) -> None:
    target.touch(0o600)
    with closing(sqlite3.connect(source, timeout=LOCK_WAIT_SECONDS)) as live:
        live.execute("VACUUM INTO ?", [str(target)])  # one read transaction: writers go on
    with closing(sqlite3.connect(target)) as copy:
        tables = copy.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        if not tables or copy.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError(f"{source} is empty or damaged")
    _flush(target)


def _copy(source: Path, target: Path) -> None:
    target.touch(0o600)
    shutil.copyfile(source, target)
    _flush(target)


def _flush(file: Path) -> None:
    with file.open("rb+") as opened:
        os.fsync(opened)


def _differ(one: Path, other: Path) -> bool:
    return one.read_bytes() != other.read_bytes()
