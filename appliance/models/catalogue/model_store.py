"""The models on this machine's disk. Nothing here touches the network."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from appliance.domain.errors import BedsideError
from appliance.models.catalogue.entries import Entry, Job

_SEAL = "checksums.json"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal(folder: Path) -> None:
    """Record the checksums of a finished model. Converted files differ between machines, so have no pin."""
    checksums = {path.name: sha256(path) for path in sorted(folder.iterdir())}
    (folder / _SEAL).write_text(json.dumps(checksums, indent=1))


@dataclass(frozen=True)
class Installed:
    entry: Entry
    folder: Path

    def file(self, suffix: str) -> Path:
        return next(self.folder.glob(f"*{suffix}"))


class ModelStore:
    def __init__(self, choices: dict[Job, list[Entry]], root: Path | None = None) -> None:
        self.choices = choices
        self.root = root or Path(os.environ.get("BEDSIDE_MODELS") or user_cache_path("bedside") / "models")

    def folder(self, entry: Entry) -> Path:
        return self.root / f"{entry.name}-{entry.revision[:8]}"

    def has(self, entry: Entry) -> bool:
        return self.folder(entry).is_dir()

    def damage(self, entry: Entry) -> Path | None:
        """The first file of an installed model that is no longer what was installed."""
        path = self.folder(entry) / _SEAL
        try:
            for name, checksum in json.loads(path.read_text()).items():
                path = path.with_name(name)
                if sha256(path) != checksum:
                    return path
        except (OSError, ValueError):
            return path
        return None

    def take(self, job: Job) -> Installed:
        """The best installed model for a job, verified."""
        entry = next(filter(self.has, self.choices[job]), None)
        if entry is None:
            name = self.choices[job][0].name
            raise BedsideError(f"The model {name} is missing from {self.root}", "Run `bedside models` to fetch it")
        if damaged := self.damage(entry):
            raise BedsideError(
                f"The model {entry.name} is damaged ({damaged})", "Run `bedside models` to fetch it again"
            )
        return Installed(entry, self.folder(entry))
