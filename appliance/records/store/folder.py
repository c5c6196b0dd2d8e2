"""The data folder: where it is, and who holds it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from appliance.domain.errors import BedsideError
from appliance.records.store.database import Database

RECORDS, ALERTS = "bedside.db", "alerts.db"
TO_CARD, RESULTS, STAGING = "to-card", "results", "staging-"
RECOVERED = "records-recovered"  # From a recovery until the schedule has looked for what it lost.


class UnwritableError(BedsideError):
    pass


def default_data() -> Path:
    state = os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
    return Path(state) if state else user_data_path("bedside")


async def folder_of(database: Database) -> Path:
    return Path(await database.run(lambda db: db.filename)).parent


def prepare(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UnwritableError(
            f"Cannot write to the data folder {folder}: {reason}", "Fix its permissions, or give another with --data"
        ) from error


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """The kernel frees the lock when its holder dies, so a kill leaves nothing to clean up."""
    prepare(folder)
    try:
        lock = FileLock(folder / "daemon.lock").acquire(blocking=False)
    except Timeout as error:
        raise BedsideError(
            f"Another Bedside is already running on {folder}", "Stop it first, or give another folder with --data"
        ) from error
    except OSError as error:
        raise UnwritableError(f"Cannot lock the data folder {folder}: {error.strerror}", "Free some space") from error
    with lock:
        yield
