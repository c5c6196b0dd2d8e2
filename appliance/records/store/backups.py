"""The daily backups, the check for damage, and going back to the last backup that is sound."""

import math
import os
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypeAlias

import apsw

from appliance.records.store.database import DamagedError, StorageError, explained, opened
from appliance.records.store.folder import RECORDS
from appliance.records.store.migrations import MIGRATIONS

Change: TypeAlias = Callable[[apsw.Connection], None]

BACKUPS, DAMAGED = "backups", "damaged"

_SPARE_BYTES = 200_000_000  # A backup must never be what fills the disk.
_SIDE_FILES = ("-wal", "-shm", "-journal")


@dataclass(frozen=True)
class Recovery:
    kept: Path | None
    backup: Path | None

    def __str__(self) -> str:
        loss = f"were damaged, and are kept in {self.kept}" if self.kept else "were missing"
        cure = (
            f"The backup of {_day(self.backup)} is restored" if self.backup else "No backup is sound: they start anew"
        )
        return f"The records {loss}. {cure}."


def is_sound(path: Path, within_seconds: float = math.inf) -> bool | None:
    """None if the check was cut short. It only reads, so that a damaged file and its log stay as they are."""
    deadline = time.monotonic() + within_seconds
    try:
        with explained(path), closing(_reader(path)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 100)
            try:
                return bool(db.pragma("user_version") > 0 and db.execute("PRAGMA integrity_check(1)").get == "ok")
            except apsw.InterruptError:
                return None
            except (apsw.SQLError, UnicodeDecodeError):  # Its header or schema is garbled.
                return False
    except DamagedError:
        return False


def need_recovery(data: Path, within_seconds: float = math.inf) -> bool | None:
    """A file that has vanished or been emptied, as after a repair of the file system, counts as damaged."""
    path = data / RECORDS
    if path.exists() and path.stat().st_size:
        sound = is_sound(path, within_seconds)
        return None if sound is None else not sound
    return bool(backups(data))


def backups(data: Path) -> list[Path]:
    """Oldest first. They are numbered, because a board's clock may go back."""
    return sorted((data / BACKUPS).glob("[0-9]*_*.db"))


def is_due(data: Path, today: date) -> bool:
    """Once a day, and only if the records have changed."""
    if not _changed(data):
        return False
    newest = backups(data)[-1:]
    return not newest or (_day(newest[0]) != today.isoformat() and newest[0].stat().st_mtime_ns != _changed(data))


def back_up(data: Path, today: date, keep: int) -> Path:
    """Raises DamagedError rather than let a damaged copy push out a sound one."""
    path, folder, earlier = data / RECORDS, data / BACKUPS, backups(data)
    number = int(earlier[-1].name.partition("_")[0]) + 1 if earlier else 1
    backup, partial = folder / f"{number:06}_{today}.db", folder / "partial"
    with explained(path):
        if shutil.disk_usage(data).free < path.stat().st_size + _SPARE_BYTES:
            raise StorageError(
                f"There is no room for a backup in {data}", "Free some space, or lower [storage] backups"
            )
        if not is_sound(path):
            raise DamagedError(f"{path} is damaged", "Run `bedside restore`")
        folder.mkdir(exist_ok=True)
        partial.unlink(missing_ok=True)
        changed = _changed(data)
        with closing(_reader(path)) as db:
            db.execute("VACUUM INTO ?", (str(partial),))
        os.utime(partial, ns=(changed, changed))
        _settle(partial, backup)
        for old in backups(data)[:-keep]:
            old.unlink()
    return backup


def rewrite(data: Path, change: Change) -> None:
    """Each backup, which keeps its date. One that is too damaged to change is of no use, and goes."""
    for backup in backups(data):
        with explained(backup):
            changed = backup.stat().st_mtime_ns
            try:
                with opened(backup, MIGRATIONS) as db:
                    with db:
                        change(db)
                    db.execute("VACUUM")  # See `Database.scrub`.
                    db.pragma("journal_mode", "delete")
            except DamagedError:
                backup.unlink()
            else:
                os.utime(backup, ns=(changed, changed))


def recover(data: Path) -> Recovery:
    """Nothing may have the records open."""
    path, partial = data / RECORDS, data / f"{RECORDS}.partial"
    with explained(path):
        backup = next(filter(is_sound, reversed(backups(data))), None)
        if backup:
            shutil.copyfile(backup, partial)
        kept = set_aside(path)
        if backup:
            _settle(partial, path)
    return Recovery(kept, backup)


def set_aside(path: Path) -> Path | None:
    """Moves a database to a new folder under `damaged/`, its log first: that must never meet another database."""
    files = [file for ending in (*_SIDE_FILES, "") if (file := path.with_name(path.name + ending)).exists()]
    if not files:
        return None
    damaged = path.parent / DAMAGED
    folders = (damaged / f"{date.today()}_{number}" for number in range(1, 2 + len(list(damaged.glob("*")))))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    for file in files:
        file.rename(folder / file.name)
    return folder


def _settle(partial: Path, path: Path) -> None:
    """Gives a finished file its name, so that a power cut leaves the old file or the whole new one."""
    _sync(partial)
    partial.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _reader(path: Path) -> apsw.Connection:
    connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    connection.set_busy_timeout(10_000)
    return connection


def _day(backup: Path) -> str:
    return backup.stem.partition("_")[2]


def _changed(data: Path) -> int:
    """Merely opening the records makes an empty log."""
    files = [path.stat() for path in (data / RECORDS, data / f"{RECORDS}-wal") if path.exists()]
    return max((file.st_mtime_ns for file in files if file.st_size), default=0)
