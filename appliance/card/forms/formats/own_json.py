"""Our JSON, of which the Interviewer's is the plainest case."""

from appliance.card.files import lower_keys
from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.questions import fields_of
from appliance.card.json_text import JsonText, refuse_deep
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import nearest

_META_KEYS = ("name", "description", "version")


def read_own_json(source: JsonText, draft: Draft) -> None:
    refuse_deep(source.content)
    top = lower_keys(source.content) if isinstance(source.content, dict) else {}
    questions, scores, meta = top.get("questions"), top.get("scores", []), top.get("_meta", top.get("meta", {}))
    if not isinstance(questions, list):
        near = None if "questions" in top else nearest("questions", list(top)[:50], 0.75)
        raise SlipError(
            'it is not a form: it has no list named "questions"',
            f'Correct {quoted(near)} to "questions"' if near else 'Write it like {"questions": ["How are you?"]}',
            source.line_of(near or source.content),
        )
    if not isinstance(meta, dict):
        raise SlipError('"_meta" is not an object', 'Write it like {"name": "Weekly check"}', source.line_of("_meta"))
    draft.warn_of_keys(top, ("questions", "scores", "meta", *_META_KEYS), source.line_of(source.content), "the form")
    described = fields_of({"name": None} | top | lower_keys(meta), "name", draft.language)
    draft.meta = {key: described[key] for key in _META_KEYS if key in described}
    for question in questions:
        draft.ask(Entry(question, source.line_of(question)))
    for score in scores if isinstance(scores, list) else [scores]:
        draft.add_score(Entry(score, source.line_of(score)))
