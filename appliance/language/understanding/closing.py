""" "Nothing else, thank you": words that sound like a goodbye, and answer an open question."""

from appliance.domain.form import Kind
from appliance.domain.reading import Awaiting, Context, Reading, Route
from appliance.language.packs.pack import Pack
from appliance.language.words import content, plain, spoken, without


def nothing_to_add(text: str, context: Context, pack: Pack) -> Reading | None:
    """Words such as "that's enough" count only where the question asked for anything more."""
    question, rules, words = context.question, pack.routes, spoken(text, pack)
    is_follow_up = context.awaiting is Awaiting.FOLLOW_UP
    if not question or not (is_follow_up or context.awaiting is Awaiting.ANSWER):
        return None
    if "?" in text or rules.anywhere[Route.REPEAT].search(words):
        return None
    asked = plain(question.text, pack)
    invites_more = bool(rules.invites_more.search(asked)) and not is_follow_up
    is_closed = question.closed and not is_follow_up
    if is_closed and not (invites_more and question.type is Kind.YES_NO):
        return None
    closings = [rules.nothing_more, rules.enough] if invites_more else [rules.nothing_more]
    declines = invites_more and pack.words.negation.match(without(words, pack.words.padding))
    if not (declines or any(cue.search(words) for cue in closings)) or rules.plain_stop.fullmatch(words):
        return None
    rest = without(words, *closings, rules.pleasantries, pack.words.padding, pack.health.well, pack.words.negation)
    if content(rest, pack) - content(asked, pack) or pack.words.but.search(rest) or pack.words.only.search(rest):
        return None
    if not invites_more and rules.enough.search(without(words, rules.nothing_more)):
        return None  # "That's all for today", in the middle of a form.
    if is_closed and not any(cue.search(words) for cue in closings):
        return None
    return Reading(Route.ANSWER, False if is_closed else None)
