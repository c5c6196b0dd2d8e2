"""Which earlier answer some words change, and words that close an open question."""

import pytest

from appliance.card.forms.loading import load_form
from appliance.domain.reading import Answered, Awaiting, Context
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder

GIVEN = {"overall": None, "walking": 0, "falls": False, "sleep": None, "pain": 6, "swallowing": False, "medicine": True}


def read(language, form, asked, text, awaiting=Awaiting.ANSWER):
    pack, questions = load_pack(language), load_form(form, None, language).questions
    place = [question.id for question in questions].index(asked)
    before = tuple(Answered(question, GIVEN.get(question.id)) for question in questions[:place])
    return Reader(pack, NeedFinder(pack)).read(text, Context(questions[place], awaiting, questions[place - 1], before))


def rows(table):
    lines = (line.split(": ", 1) for line in table.strip().splitlines())
    return [(*head.split(), text) for head, texts in lines for text in texts.split("; ")]


# The language, the open question, and the change: a "?" after it is read back first, and "-" is none.
CHANGES = """
en medicine pain=8: Sorry, the pain was actually eight.; sorry the pain was actually 8; Actually my pain is an eight.; Wait, I meant eight for the pain.; About the pain, I meant 8/10.; No, hang on, the pain should be eight, not six.; Um, sorry, the, the pain was more like eight.
en mood pain=8: Sorry, the pain was actually eight.; I made a mistake, the pain is eight.
en medicine pain=8?: The pain was eight.; I said six for the pain but it's eight.; Sorry, the pain was eight yesterday.; Can you change the pain from six to eight?; Sorry, I meant eight.; Sorry, it was eight.; Actually the pain in my knee is eight.
en mood pain=8?: My pain was eight, not six.
en medicine pain=None?: I made a mistake about the pain.; Can we go back to the pain question?; I got the pain wrong.
en medicine falls=True: Sorry, I did have a fall.; No wait, I did fall on Tuesday.; Actually I fell on Monday.; sorry no I did fall; I made a mistake, I did fall.
en medicine falls=True?: Actually I had a fall in the garden.; I fell on Monday.
en medicine falls=None?: Go back to the fall question.; I want to change my answer about the fall.
en mood medicine=False: Sorry, actually I forgot my tablets.
en medicine walking=-1: Actually my walking is worse.; Sorry, I should have said my walking has gone downhill.
en medicine walking=-1?: Sorry, I meant worse.
en medicine sleep=None: Sorry, my sleep has actually been dreadful.; I should have said I sleep badly.
en medicine -: Actually yes.; Sorry, no.; Actually no, because of the pain.; Sorry, I forgot them once.; Yes, but the pain is bad.; Sorry, the pain was six.; Actually I haven't had a fall.; Sorry, did you ask about a fall?; Sorry, I want to stop.
en mood -: Actually it's worse.; Low, because I fell out with my sister.; Actually not bad.; My pain gets me down.; Sorry, I'm a bit low, the pain has kept me indoors and away from my friends.; Actually I sleep badly and that gets me down.; I saw two friends.
en pain -: Actually ten.; Sorry, none.; Actually eight, worse when I'm walking.; Eight, since I fell.; Sorry, I meant the pain is eight.
fr medicine pain=8: Pardon, la douleur c'était huit en fait.; en fait ma douleur est à 8; Je me suis trompée, la douleur c'est huit.; Pour la douleur, je voulais dire huit.
fr medicine pain=8?: La douleur, c'était huit.; Pardon, je voulais dire huit.
fr medicine pain=None?: Je me suis trompé pour la douleur.
fr medicine falls=True: Pardon, en fait je suis tombée mardi.
fr medicine walking=-1: En fait, je marche moins bien.
fr mood -: En fait ça va.; La douleur me déprime.
de medicine pain=8: Entschuldigung, die Schmerzen waren eigentlich acht.; die Schmerzen waren doch eher 8; Ich habe mich vertan, die Schmerzen sind bei acht.; Bei den Schmerzen meinte ich acht.
de medicine pain=8?: Die Schmerzen waren acht.; Entschuldigung, ich meinte acht.
de medicine pain=None?: Bei den Schmerzen habe ich mich geirrt.
de medicine falls=True: Ich bin doch gestürzt, am Dienstag.
de medicine walking=-1: Das Gehen ist eigentlich schlechter.
de mood -: Eigentlich ganz gut.; Es geht mir eigentlich schlechter.; Die Schmerzen bedrücken mich.
it medicine pain=8: Scusi, il dolore in realtà era otto.; anzi il dolore è 8; Ho sbagliato, il dolore è otto.; Per il dolore volevo dire otto.
it medicine pain=8?: Il dolore era otto.; Scusi, volevo dire otto.
it medicine pain=None?: Ho sbagliato sul dolore.
it medicine falls=True: Scusi, in realtà sono caduta martedì.
it medicine walking=-1: Veramente cammino peggio.
it mood -: Veramente sto bene.; Il dolore mi butta giù.
"""


@pytest.mark.parametrize(("language", "asked", "change", "text"), rows(CHANGES))
def test_a_correction_is_found_by_what_it_names(language, asked, change, text):
    reading = read(language, "parkinson-short", asked, text)
    found = f"{reading.about or 'last'}={reading.value}{'' if reading.sure else '?'}"
    assert (found if reading.route == "correction" else "-") == change


CLOSINGS = """
en answer: Nothing else, thank you.; nothing else thanks; No, that's all.; That's all for today, thank you.; No, I think that's everything.; I'm done, thanks.; No, that's enough.; Nothing more to add.; I can't think of anything.; No, we've covered it all, goodbye.; No thank you.; No more questions.; Not really, no.; Nothing.
en stop: Stop.; No, stop.; I want to stop.; Leave me alone.
fr answer: Rien d'autre, merci.; Non, c'est tout.; C'est tout pour aujourd'hui.; Non merci, ça suffit.; Je n'ai rien à ajouter.; Non, j'ai fini.; On a fait le tour.
fr stop: Stop.; Je veux arrêter.
de answer: Sonst nichts, danke.; Nein, das war's.; Das wäre alles für heute.; Nein danke, das reicht.; Mehr fällt mir nicht ein.; Nichts weiter.; Keine Fragen mehr.
de stop: Stopp.; Ich will aufhören.
it answer: Nient'altro, grazie.; No, è tutto.; Basta così, grazie.; No, basta, grazie.; Non ho altro da aggiungere.; Per oggi è tutto.; Ho finito.
it stop: Basta.; Voglio smettere.
"""


@pytest.mark.parametrize(("language", "route", "text"), rows(CLOSINGS))
def test_nothing_else_answers_anything_else(language, route, text):
    reading = read(language, "parkinson-general", "anything_else", text)
    assert (reading.route, reading.gap, reading.decided_by) == (route, None, "rules")


@pytest.mark.parametrize(
    ("text", "route"), [("That's all.", "answer"), ("That's enough.", "stop"), ("That's enough for today.", "stop")]
)
def test_in_the_middle_of_a_form_only_nothing_more_closes_a_follow_up(text, route):
    assert read("en", "parkinson-general", "sleep", text, Awaiting.FOLLOW_UP).route == route
