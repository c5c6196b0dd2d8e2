"""A timeline entry in a reader's words."""

from appliance.domain.alert import Alert
from appliance.domain.timeline import MOTOR_STATES, Entry, EntryKind
from appliance.language.packs.pack import load_pack
from appliance.language.packs.push_text import matter_of
from appliance.records.reports.intercom_text import intercom_outcome
from appliance.records.reports.report_text import ReportText, quote

_NAMED = (EntryKind.MEDICINE, EntryKind.REMINDER, EntryKind.CHECK_IN, EntryKind.INTERVIEW)


class EntryText(ReportText):
    """`who` is the patient's name."""

    def __init__(self, language: str, who: str) -> None:
        super().__init__(language)
        self._who, self._push = who, load_pack(language).push

    def title(self, entry: Entry) -> str:
        if alert := entry.details.get("alert"):
            title = matter_of(Alert.model_validate(alert), self._who, self._push)
            return f"{title} ({self.labels['repeat']})" if entry.details.get("is_repeat") else title
        if entry.kind is EntryKind.CONCERN and entry.about:
            title = self.labels[f"concern_{entry.details.get('concern', entry.about)}"]
            return f"{title} ({self.labels['told_again']})" if entry.details.get("is_repeat") else title
        title = self.labels[f"entry_{entry.kind}"].format(name=entry.to or entry.by)
        return f"{title}: {entry.about}" if entry.kind in _NAMED else title

    def outcome(self, entry: Entry) -> str:
        labels, details = self.labels, entry.details
        if entry.kind is EntryKind.INTERVIEW:
            flagged = [labels["flagged_count"].format(count=details["flags"])] * bool(details["flags"])
            return ", ".join([labels["tally"].format_map(details), *flagged])
        if entry.kind in MOTOR_STATES:
            told = labels["told_at"].format(time=self.moment(entry.told_at)) if entry.told_at != entry.at else ""
            return told if entry.is_timed else labels["untimed"]
        if entry.kind is EntryKind.INTERCOM:
            return intercom_outcome(details, labels)
        if entry.kind is EntryKind.CHECK_IN:
            return labels["state_not_done"]
        if entry.kind in (EntryKind.MEDICINE, EntryKind.REMINDER):
            late = details["minutes_late"]
            return labels["state_done_after"].format(minutes=late) if late else labels[f"reminder_{entry.state}"]
        if entry.kind in (EntryKind.MESSAGE_IN, EntryKind.MESSAGE_OUT):
            return labels.get(f"message_{entry.state}", "")
        if entry.by and entry.state and entry.state != "cancelled":
            return labels["state_answered_by"].format(name=entry.by)
        is_sent_once = entry.kind is EntryKind.CONCERN and entry.state == "resolved"
        return labels.get("message_resolved" if is_sent_once else f"state_{entry.state}", "")

    def said(self, entry: Entry) -> str:
        """The words, then the device's question and the reply, if there was one. Of an interview, its flags."""
        if entry.kind in (EntryKind.MESSAGE_IN, EntryKind.SCHEDULE):
            return entry.words
        quoted, details = entry.model_dump(include={"transcribed", "sure"}), entry.details
        if entry.kind is EntryKind.INTERVIEW:
            return "; ".join(details.get("flagged", ()))
        parts = [details["asked"]] if "asked" in details else []
        parts += [quote(quoted | {"text": entry.words})] if entry.words else []
        if "question" in details:
            parts += [details["question"], quote(quoted | {"text": details["reply"]})]
        return " – ".join(parts)

    def clock(self, entry: Entry) -> str:
        return f"{entry.at:%H:%M}"

    def line(self, entry: Entry) -> str:
        outcome = self.outcome(entry)
        return f"{self.clock(entry)} {self.title(entry)}{f' ({outcome})' * bool(outcome)}"
