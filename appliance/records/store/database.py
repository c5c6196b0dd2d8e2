"""One SQLite file, owned by one thread."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import apsw

from appliance.domain.errors import BedsideError

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Migration: TypeAlias = str | Callable[[apsw.Connection], None]

_CACHE_KILOBYTES = 32_000  # Recall reads every vector, and ten thousand fit in this.


class StorageError(BedsideError):
    pass


class DamagedError(StorageError):
    pass


class Database:
    """`on_unreadable` is called once, from any thread, when a row is first found that cannot be read."""

    def __init__(self, path: Path, migrations: Sequence[Migration], busy_seconds: float = 2.0) -> None:
        self._path, self._busy_seconds = path, busy_seconds
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")
        self._connection = _connect(path, migrations, busy_seconds)
        self.on_unreadable: Callable[[], object] = lambda: None
        self._has_unreadable = False

    async def run(self, work: Callable[[apsw.Connection], Result]) -> Result:
        """Does `work` in one transaction. Cancelling the caller does not cancel the work."""
        return await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._thread, self._transact, work))

    async def scrub(self) -> None:
        """The log keeps old versions of rows. Despite `secure_delete`, so does the spare room of a split page."""

        def rewrite() -> None:
            with explained(self._path):
                try:
                    self._connection.execute("VACUUM")
                finally:
                    self._connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

        await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._thread, rewrite))

    def readable(self, read: Callable[..., Result], rows: Iterable[Sequence[Any]]) -> list[Result]:
        """What `read` makes of each row's values. A row that it cannot read costs only itself."""
        found = []
        for row in rows:
            try:
                found.append(read(*row))
            except (ValueError, LookupError, TypeError) as error:
                if not self._has_unreadable:  # Its message may hold the patient's words.
                    log.error(
                        "%s holds a row that cannot be read (%s). It is left out.", self._path, type(error).__name__
                    )
                    self._has_unreadable = True
                    self.on_unreadable()
        return found

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _transact(self, work: Callable[[apsw.Connection], Result]) -> Result:
        with explained(self._path):
            began = time.monotonic()
            try:
                with self._connection:
                    result = work(self._connection)
            except apsw.BusyError:
                if time.monotonic() - began >= self._busy_seconds:
                    raise
                # Work that reads and then writes is refused at once if another connection wrote in between.
                with _writing(self._connection):
                    result = work(self._connection)
        return result


@contextmanager
def opened(path: Path, migrations: Sequence[Migration]) -> Iterator[apsw.Connection]:
    """For upkeep, which has a thread to itself and makes its own transactions."""
    with closing(_connect(path, migrations, busy_seconds=10)) as connection, explained(path):
        yield connection


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.NotADBError, apsw.CorruptError) as error:
        raise DamagedError(
            f"{path} is damaged ({error})", "Run `bedside restore`, which keeps it and brings back the last backup"
        ) from error
    except (apsw.Error, OSError) as error:
        raise StorageError(f"Cannot use {path} ({error})", "Check the folder's free space and permissions") from error


def _connect(path: Path, migrations: Sequence[Migration], busy_seconds: float) -> apsw.Connection:
    with explained(path), ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(apsw.Connection(str(path))))
        connection.set_busy_timeout(round(busy_seconds * 1000))
        connection.pragma("secure_delete", True)
        _migrate(connection, path, migrations)
        connection.pragma("journal_mode", "wal")
        connection.pragma("synchronous", "full")
        connection.pragma("foreign_keys", True)
        connection.pragma("cache_size", -_CACHE_KILOBYTES)
        on_failure.pop_all()
    return connection


def _migrate(connection: apsw.Connection, path: Path, migrations: Sequence[Migration]) -> None:
    if (version := connection.pragma("user_version")) > len(migrations):
        raise StorageError(
            f"{path} is from a newer Bedside (schema {version}; this one knows {len(migrations)})", "Upgrade Bedside"
        )
    for number, step in enumerate(migrations[version:], version + 1):
        with _writing(connection):
            if connection.pragma("user_version") < number:  # Another process may be opening it too.
                connection.execute(step) if isinstance(step, str) else step(connection)
                connection.pragma("user_version", number)


@contextmanager
def _writing(connection: apsw.Connection) -> Iterator[None]:
    connection.transaction_mode = "IMMEDIATE"
    try:
        with connection:
            yield
    finally:
        connection.transaction_mode = "DEFERRED"
