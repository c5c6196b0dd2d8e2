"""`bedside export`, `table`, `summary` and `bundle`."""

import asyncio
import logging
from contextlib import closing
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption, PatientOption
from appliance.app.daemon.config import Config
from appliance.card.problems import SlipError
from appliance.card.schedule.moments import read_date
from appliance.domain.errors import BedsideError
from appliance.domain.writing import replace_file
from appliance.records.period import Period, patient_of, read_period
from appliance.records.reports.bundle import fhir_bundle
from appliance.records.reports.copies import ReportFolders, copy_reports, export_interview
from appliance.records.reports.export import overview_name
from appliance.records.reports.table import answers_csv
from appliance.records.store.folder import prepare
from appliance.records.store.records import Records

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
    folders = ReportFolders(config.exports, config.report_copies, config.settings.patient)

    async def write_all(records: Records) -> None:
        ids, for_card, last = await records.interview_ids(), [], None
        for interview_id in ids:
            record = await records.load(interview_id)
            print(folder := await export_interview(records, record, folders))
            if record.interview.patient_id == config.settings.patient.id:
                for_card.append(folder)
                last = record.interview
        if last:
            await copy_reports(records, last, for_card, folders)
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
    period = _period(config, patient, since, until, needs_interview=True)
    _write(answers_csv(period.reports), out, config.exports / overview_name("answers.csv", period.patient.id))


def summary(
    since: FromOption = None,
    until: ToOption = None,
    patient: PatientOption = None,
    out: OutOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Write a PDF for the clinician: risks, the regimen, off time against the last dose, and what changed."""
    from appliance.records.reports.summary import draw_summary

    config = Config.at(card, data)
    period = _period(config, patient, since, until)
    _write(draw_summary(period), out, config.exports / overview_name("summary.pdf", period.patient.id))


def bundle(
    since: FromOption = None,
    until: ToOption = None,
    patient: PatientOption = None,
    out: OutOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Write one patient's responses, medicines and observations as a FHIR R4 Bundle."""
    config = Config.at(card, data)
    period = _period(config, patient, since, until)
    default = config.exports / overview_name("bundle.fhir.json", period.patient.id)
    _write(fhir_bundle(period, datetime.now().astimezone()), out, default)


def _day(option: str, written: str | None) -> date | None:
    try:
        day = None if written is None else read_date(written)
    except SlipError as slip:
        raise BedsideError(f"{option}: {slip.cause}", slip.cure) from slip
    if day and day.year not in _YEARS:
        raise BedsideError(f"{option}: {day} is not from {_YEARS[0]} to {_YEARS[-1]}", "Correct the year")
    return day


def _period(
    config: Config, patient_id: str | None, since: str | None, until: str | None, *, needs_interview: bool = False
) -> Period:
    first, last, own = _day("--from", since), _day("--to", until), config.settings.patient
    if first and last and first > last:
        raise BedsideError(f"The range ends on {last}, before it begins on {first}", "Swap --from and --to")
    patient_id = patient_id or own.id

    async def read(records: Records) -> Period | None:
        latest = await records.interviews(patient_id, limit=1)
        patient = patient_of(latest[0], own) if latest else own
        return await read_period(records, patient, first, last) if patient.id == patient_id else None

    prepare(config.data)
    with closing(Records(config.data)) as records:
        period = asyncio.run(read(records))
    if not period or period.is_empty or (needs_interview and not period.records):
        lacks, within = "no interview" if needs_interview else "no record", " on those days" if first or last else ""
        raise BedsideError(
            f"{config.data} holds {lacks} of the patient {patient_id!r}{within}", "Check --patient, --from and --to"
        )
    return period


def _write(content: bytes, out: Path | None, default: Path) -> None:
    path = out or default
    try:
        path = path / default.name if path.is_dir() else path
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    except OSError as error:
        raise BedsideError(f"Cannot write {path}: {error.strerror}", "Name another file with --out") from error
    print(path)
