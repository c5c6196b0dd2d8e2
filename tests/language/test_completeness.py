import pytest

from appliance.app.daemon.loading import readers_on
from appliance.domain.reading import Context
from appliance.domain.turn import Completeness, UserTurn
from appliance.language.understanding.completeness import completeness
from tests.fakes import FALLS, PACK, SLEEP, form_of


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        (FALLS, "No.", Completeness.WHOLE),
        (FALLS, "Well, no.", Completeness.UNFINISHED),
        (FALLS, "Yes, and.", Completeness.UNFINISHED),
        (SLEEP, "I wake up because of the.", Completeness.UNFINISHED),
        (SLEEP, "I wake up early.", Completeness.UNKNOWN),
    ],
)
def test_whether_more_may_be_coming(question, text, expected):
    context = Context(form_of(question).questions[0])
    reading = readers_on(None, ())(PACK).read(text, context)
    assert completeness(UserTurn(text, closure=0.5), reading, context, PACK) is expected
