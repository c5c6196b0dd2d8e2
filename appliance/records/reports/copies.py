"""Copies of the reports for the card, where someone with no screen on the device can pick them up."""

import asyncio
import logging
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from appliance.card.settings import PatientConfig
from appliance.domain.interview import Interview
from appliance.domain.writing import replace_file
from appliance.records.history import read_interview
from appliance.records.period import Period, patient_of, read_period
from appliance.records.reports.export import overview_name, report_folder, write_reports
from appliance.records.reports.table import answers_csv
from appliance.records.store.database import explained
from appliance.records.store.erasure import shred
from appliance.records.store.records import Record, Records

log = logging.getLogger(__name__)

# A boot partition is small, and the system needs most of it.
MAX_COPIES = 200
OVERVIEW_DAYS = 90

_OVERVIEWS = ("answers.csv", "summary.pdf", "bundle.fhir.json")
_REPORT_FOLDERS = "[0-9][0-9][0-9][0-9]-??-??_??????_*_*"


@dataclass(frozen=True)
class ReportFolders:
    """`patient` is whoever the card names."""

    exports: Path
    copies: Sequence[Path] = ()
    patient: PatientConfig | None = None


async def export_interview(records: Records, record: Record, folders: ReportFolders) -> Path:
    whole = await read_interview(records, record, folders.patient)
    return await asyncio.to_thread(write_reports, whole, folders.exports)


async def renew_reports(
    records: Records, patient_id: str, folders: ReportFolders, interview_ids: Collection[str], *, overviews: bool
) -> None:
    """Writes again those that there are. An overview in `exports` was for days that are not known here, so it goes."""
    renewed = []
    for record in filter(None, [await records.find(id_, patient_id) for id_ in interview_ids]):
        if await asyncio.to_thread(report_folder(record.interview, folders.exports).exists):
            renewed.append(await export_interview(records, record, folders))
    for name in _OVERVIEWS if overviews else ():
        with explained(folders.exports):
            await asyncio.to_thread(shred, folders.exports / overview_name(name, patient_id))
    if (renewed or overviews) and (latest := await records.latest(patient_id)):
        await copy_reports(records, latest.interview, renewed, folders)


async def copy_reports(records: Records, latest: Interview, reports: Sequence[Path], folders: ReportFolders) -> None:
    """These reports' folders, with a table and a summary of the days up to the `latest` interview."""
    if folders.copies:
        since = latest.started_at.astimezone().date() - timedelta(days=OVERVIEW_DAYS - 1)
        period = await read_period(records, patient_of(latest, folders.patient), since, None)
        await asyncio.to_thread(_copy, reports, period.from_first_record(), folders.copies)


def _copy(reports: Sequence[Path], period: Period, targets: Sequence[Path]) -> None:
    """A card that is full or missing costs only the copy."""
    from appliance.records.reports.summary import draw_summary  # Slow to import.

    overview = {
        overview_name("answers.csv", period.patient.id): answers_csv(period.reports),
        overview_name("summary.pdf", period.patient.id): draw_summary(period),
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
