"""`bedside export`, `table` and `summary`."""

import asyncio
import logging
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption, PatientOption
from appliance.app.daemon.config import Config
from appliance.card.problems import SlipError
from appliance.card.schedule.moments import read_date
from appliance.domain.errors import BedsideError
from appliance.domain.timeline import Entry
from appliance.domain.writing import replace_file
from appliance.records.reports.copies import copy_reports
from appliance.records.reports.document import document
from appliance.records.reports.export import overview_name, write_reports
from appliance.records.reports.table import answers_csv
from appliance.records.store.folder import prepare
from appliance.records.store.records import Record, Records
from appliance.records.timeline import timeline

log = logging.getLogger(__name__)


_YEARS = range(1900, 3000)


FromOption = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="The first day, like 2027-03-01. Default: the earliest.")
]


ToOption = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day. Default: the latest.")]


OutOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: a file in exports/ in the data folder.")]


def export(card: CardOption = None, data: DataOption = None) -> None:
    """Write every interview's reports again, unfinished ones too, and print their folders."""
    config = Config.at(card, data)
    prepare(config.data)

    async def write_all(records: Records) -> None:
        ids, for_card, last = await records.interview_ids(), [], None
        for interview_id in ids:
            record = await records.load(interview_id)
            print(folder := write_reports(record, config.exports))
            if record.interview.patient_id == config.settings.patient.id:
                for_card.append(folder)
                last = record.interview
        if last:
            await copy_reports(records, last, for_card, config.report_copies)
        if not ids:
            log.info("There are no interviews in %s", config.data)

    with closing(Records(config.data)) as records:
        asyncio.run(write_all(records))


def table(
    since: FromOption = None,
    until: ToOption = None,
    patient: PatientOption = None,
    out: OutOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Write one patient's answers and scores, across interviews, as a CSV file for a spreadsheet."""
    config = Config.at(card, data)
    patient = patient or config.settings.patient.id
    history, _ = _history(config, patient, _day("--from", since), _day("--to", until), needs_interview=True)
    _write(answers_csv(map(document, history)), out, config.exports / overview_name("answers.csv", patient))


def summary(
    since: FromOption = None,
    until: ToOption = None,
    patient: PatientOption = None,
    out: OutOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Write a PDF of what changed for one patient, with falls, concerns, calls and doses."""
    from appliance.records.reports.summary import draw_summary

    config, first, last = Config.at(card, data), _day("--from", since), _day("--to", until)
    own, patient = config.settings.patient, patient or config.settings.patient.id
    history, entries = _history(config, patient, first, last, needs_interview=patient != own.id)
    content = draw_summary(history, first, last, entries, own.model_dump())
    _write(content, out, config.exports / overview_name("summary.pdf", patient))


def _day(option: str, written: str | None) -> date | None:
    try:
        day = None if written is None else read_date(written)
    except SlipError as slip:
        raise BedsideError(f"{option}: {slip.cause}", slip.cure) from slip
    if day and day.year not in _YEARS:
        raise BedsideError(f"{option}: {day} is not from {_YEARS[0]} to {_YEARS[-1]}", "Correct the year")
    return day


def _history(
    config: Config, patient: str, first: date | None, last: date | None, *, needs_interview: bool
) -> tuple[list[Record], list[Entry]]:
    if first and last and first > last:
        raise BedsideError(f"The range ends on {last}, before it begins on {first}", "Swap --from and --to")
    prepare(config.data)
    with closing(Records(config.data)) as records:
        history = asyncio.run(records.history(patient, first, last))
        entries = asyncio.run(timeline(records, patient, first, last))
    if not history and (needs_interview or not entries):
        within = " on those days" if first or last else ""
        raise BedsideError(
            f"{config.data} holds no interview of the patient {patient!r}{within}", "Check --patient, --from and --to"
        )
    return history, entries


def _write(content: bytes, out: Path | None, default: Path) -> None:
    path = out or default
    try:
        path = path / default.name if path.is_dir() else path
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    except OSError as error:
        raise BedsideError(f"Cannot write {path}: {error.strerror}", "Name another file with --out") from error
    print(path)
