"""Copies of the reports for the card, where someone with no screen on the device can pick them up."""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable, Sequence
from datetime import date, timedelta
from pathlib import Path

from appliance.domain.interview import Interview
from appliance.domain.timeline import Entry
from appliance.domain.writing import replace_file
from appliance.records.reports.document import document
from appliance.records.reports.export import overview_name
from appliance.records.reports.table import answers_csv
from appliance.records.store.records import Record, Records

log = logging.getLogger(__name__)

# A boot partition is small, and the system needs most of it.
MAX_COPIES = 200
OVERVIEW_DAYS = 90

_REPORT_FOLDERS = "[0-9][0-9][0-9][0-9]-??-??_??????_*_*"


async def copy_reports(
    records: Records,
    timeline: Callable[[Records, str, date, None], Awaitable[list[Entry]]],
    latest: Interview,
    report: Path,
    targets: Sequence[Path],
    earlier: Sequence[Path] = (),
) -> None:
    """Its report's folder and any `earlier` ones, with a table and a summary of the days up to it."""
    if targets:
        since = latest.started_at.astimezone().date() - timedelta(days=OVERVIEW_DAYS - 1)
        history = await records.history(latest.patient_id, since)
        entries = await timeline(records, latest.patient_id, since, None)
        await asyncio.to_thread(_copy, [*earlier, report], history, entries, targets)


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
            for name, content in overview.items():
                replace_file(target / name, content)
            for old in sorted(target.glob(_REPORT_FOLDERS))[:-MAX_COPIES]:
                shutil.rmtree(old)
        except OSError as error:
            log.warning("Could not copy the report to %s: %s", target, error.strerror)
