"""What a push says. It is in the patient's language, which is the household's."""

from appliance.domain.alert import Alert, AlertKind, AlertState, Severity


def push_text(alert: Alert, who: str, labels: dict[str, str]) -> tuple[str, str]:
    """The title and the text."""
    matter = matter_of(alert, who, labels)
    if alert.kind in (AlertKind.MESSAGE, AlertKind.DIGEST):
        return matter, alert.words or ""
    if alert.kind is AlertKind.WELL:
        return labels["well_title"], matter
    if alert.kind is AlertKind.TALK and alert.open:
        return matter, labels["talk_text"]
    words = [labels["words"].format(words=alert.words)] if alert.words else []
    if alert.state is AlertState.RAISED:
        since = labels["again" if alert.round > 1 else "raised"].format(time=f"{alert.raised_at:%d.%m. %H:%M}")
        return matter, "\n".join([since, *([labels["corrected"]] if alert.corrected else []), *words])
    key = "acknowledged_by" if alert.state is AlertState.ACKNOWLEDGED and alert.by else alert.state
    title = labels[key].format(name=alert.by)
    if not alert.corrected:
        return title, f"({matter})"
    if alert.state is AlertState.CANCELLED:
        return labels["withdrawn"], "\n".join([f"({matter})", *words])
    return matter, "\n".join([f"{title}.", labels["corrected"], *words])


def matter_of(alert: Alert, who: str, labels: dict[str, str]) -> str:
    if alert.about and (label := labels.get(f"{alert.kind}_{alert.about}")) and alert.kind is not AlertKind.ANSWER:
        return label.format(who=who)
    return labels[_label(alert)].format(who=who) + (f" ({alert.about})" if alert.about else "")


def _label(alert: Alert) -> str:
    if alert.fault:
        return f"fault_{alert.fault}"
    if alert.kind is AlertKind.HELP and alert.severity is not Severity.EMERGENCY:
        return "help_unsure"
    if alert.kind is AlertKind.ANSWER and alert.severity is Severity.EMERGENCY:
        return "answer_emergency"
    return alert.kind
