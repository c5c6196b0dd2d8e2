"""Writing an interview's reports to its own folder."""

import json
import re
from pathlib import Path
from urllib.parse import quote

from appliance.domain.errors import BedsideError
from appliance.domain.interview import Interview
from appliance.domain.writing import replace_file
from appliance.records.reports.document import document
from appliance.records.reports.questionnaire_response import response
from appliance.records.store.records import Record


def report_folder(interview: Interview, exports: Path) -> Path:
    form = re.sub(r"[^A-Za-z0-9-]+", "-", interview.form.id)[:40]
    return exports / f"{interview.started_at:%Y-%m-%d_%H%M%S}_{form}_{interview.id}"


def has_reports(interview: Interview, exports: Path) -> bool:
    """Whether the reports were written after the interview's last turn."""
    pdf = report_folder(interview, exports) / "conversation.pdf"
    return pdf.exists() and pdf.stat().st_mtime >= interview.updated_at.timestamp() - 1


def write_reports(record: Record, exports: Path) -> Path:
    from appliance.records.reports.pdf import draw_pdf  # Slow to import, and wanted only at the end.

    folder, content = report_folder(record.interview, exports), document(record)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(folder / "conversation.json", _as_json(content))
        replace_file(folder / "response.fhir.json", _as_json(response(record.interview, content)))
        replace_file(folder / "conversation.pdf", draw_pdf(content))
    except OSError as error:
        raise BedsideError(
            f"Cannot write the report to {folder}: {error.strerror}",
            "The interview is kept; fix that and run `bedside export`",
        ) from error
    return folder


def overview_name(name: str, patient_id: str) -> str:
    """For a file across one patient's interviews. Whatever the id, it is one plain step of a path."""
    return name.replace(".", f"_{quote(patient_id, safe='')[:100]}.", 1)


def _as_json(content: object) -> bytes:
    return json.dumps(content, indent=1, ensure_ascii=False).encode()
