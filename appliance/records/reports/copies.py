"""Copies of the reports for the card, where someone with no screen on the device can pick them up."""

import asyncio
import logging
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from appliance.domain.interview import Interview
from appliance.domain.timeline import Entry
from appliance.domain.writing import replace_file
from appliance.records.reports.document import document
from appliance.records.reports.export import overview_name, report_folder, write_reports
from appliance.records.reports.table import answers_csv
from appliance.records.store.database import explained
from appliance.records.store.erasure import shred
from appliance.records.store.records import Record, Records
from appliance.records.timeline import timeline

log = logging.getLogger(__name__)

# A boot partition is small, and the system needs most of it.
MAX_COPIES = 200
OVERVIEW_DAYS = 90

_OVERVIEWS = ("answers.csv", "summary.pdf")
_REPORT_FOLDERS = "[0-9][0-9][0-9][0-9]-??-??_??????_*_*"


@dataclass(frozen=True)
class ReportFolders:
    exports: Path
    copies: Sequence[Path] = ()


async def renew_reports(
    records: Records, patient_id: str, folders: ReportFolders, interview_ids: Collection[str], *, overviews: bool
) -> None:
    """Writes again those that there are. An overview in `exports` was for days that are not known here, so it goes."""
    renewed = []
    for record in filter(None, [await records.find(id_, patient_id) for id_ in interview_ids]):
        if await asyncio.to_thread(report_folder(record.interview, folders.exports).exists):
            renewed.append(await asyncio.to_thread(write_reports, record, folders.exports))
    for name in _OVERVIEWS if overviews else ():
        with explained(folders.exports):
            await asyncio.to_thread(shred, folders.exports / overview_name(name, patient_id))
    if (renewed or overviews) and (latest := await records.latest(patient_id)):
        await copy_reports(records, latest.interview, renewed, folders.copies)


async def copy_reports(
    records: Records,
    latest: Interview,
    reports: Sequence[Path],
    targets: Sequence[Path],
) -> None:
    """These reports' folders, with a table and a summary of the days up to the `latest` interview."""
    if targets:
        since = latest.started_at.astimezone().date() - timedelta(days=OVERVIEW_DAYS - 1)
        history = await records.history(latest.patient_id, since)
        entries = await timeline(records, latest.patient_id, since, None)
        await asyncio.to_thread(_copy, reports, history, entries, targets)


def _copy(reports: Sequence[Path], history: Sequence[Record], entries: list[Entry], targets: Sequence[Path]) -> None:
    """A card that is full or missing costs only the copy."""
    from appliance.records.reports.summary import draw_summary  # Slow to import.

    patient = history[-1].interview.patient_id
    overview = {
        overview_name("answers.csv", patient): answers_csv(map(document, history)),
        overview_name("summary.pdf", patient): draw_summary(history, timeline=entries),
    }
    for target in targets:
        try:
            for report in sorted(reports)[-MAX_COPIES:]:
                (target / report.name).mkdir(parents=True, exist_ok=True)
                for path in (*report.glob("*.json"), *report.glob("*.pdf")):
                    replace_file(target / report.name / path.name, path.read_bytes())
            target.mkdir(exist_ok=True)
            for name, content in overview.items():
                replace_file(target / name, content)
            for old in sorted(target.glob(_REPORT_FOLDERS))[:-MAX_COPIES]:
                shutil.rmtree(old)
        except OSError as error:
            log.warning("Could not copy the report to %s: %s", target, error.strerror)
