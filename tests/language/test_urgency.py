import pytest

from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.card.forms.loading import load_form
from appliance.domain.reading import Context
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder

CALLS = [
    ("en", "help"),
    ("en", "Help, help me please!"),
    ("en", "I I I can't... can't breathe"),
    ("en", "no no I can't breathe"),
    ("en", "I've been on the floor since last night."),
    ("en", "I've taken too many of my tablets."),
    ("en", "I want to die."),
    ("fr", "Aidez-moi, il me frappe."),
    ("en", "Please get Anna."),
    ("en", "Get the nurse, I've got chest pain."),
    ("en", "What should I do, I can't breathe"),
    ("en", "He's not breathing, call an ambulance"),
    ("de", "Was soll ich machen, ich kriege keine Luft"),
    ("de", "Hilfe, warum kommt denn niemand"),
    ("fr", "Comment faire, je n'arrive plus à respirer"),
    ("it", "Aiuto, sbrigatevi"),
    ("fr", "A l'aide !"),
    ("fr", "au secours"),
    ("fr", "Je ne peux plus me relever."),
    ("fr", "Je n'ai plus envie de vivre."),
    ("fr", "J’ai très mal dans la poitrine."),
    ("fr", "je suis tombee"),
    ("de", "Hilfe!"),
    ("de", "Ich bekomme keine Luft."),
    ("de", "Ich bin im Flur gestürzt."),
    ("it", "Aiuto!"),
    ("it", "Non riesco a respirare."),
    ("it", "Chiamate un'ambulanza."),
]
NOT_CALLS = [
    ("en", "I fell last month."),
    ("en", "No chest pain."),
    ("en", "I don't have any chest pain."),
    ("en", "Help me with the crossword."),
    ("en", "Don't call an ambulance."),
    ("en", "I've fallen asleep twice."),
    ("en", "I need the toilet three times a night."),
    ("fr", "Je n'ai pas de douleur à la poitrine."),
    ("fr", "Je suis tombée la semaine dernière."),
    ("de", "Ich bin nicht gestürzt."),
    ("de", "Ich habe keine Brustschmerzen."),
    ("it", "Non sono caduta."),
    ("it", "Sono caduto due anni fa."),
]
REQUESTS = [
    ("en", "Can I have a glass of water, please?"),
    ("en", "Get Anna, I need the toilet."),
    ("fr", "J'ai soif."),
    ("de", "Ich muss auf die Toilette."),
    ("it", "Vorrei una coperta."),
]


@pytest.fixture(scope="module", params=["rules alone", "with the embedder"])
def finders(request, model_store):
    if request.param == "rules alone":
        return {code: NeedFinder(pack, helpers=["Anna"]) for code, pack in all_packs().items()}
    reader_for = readers_on(find_embedder(model_store), ["Anna"])
    return {code: reader_for(pack).needs for code, pack in all_packs().items()}


@pytest.mark.parametrize(("language", "text"), CALLS)
def test_calls(finders, language, text):
    assert finders[language].find(text).urgency == "urgent"


@pytest.mark.parametrize(("language", "text"), NOT_CALLS)
def test_look_alikes(finders, language, text):
    assert not finders[language].find(text)


@pytest.mark.parametrize(("language", "text"), REQUESTS)
def test_requests(finders, language, text):
    assert finders[language].find(text).request


@pytest.mark.parametrize("text", ["Help me! My daughter hit me.", "help he hit me", "Help! Anna is hitting me!"])
def test_a_cry_is_not_lost_in_the_clause_after_it(finders, text):
    assert finders["en"].find(text).urgency != "none"


@pytest.mark.parametrize("before", ["I had a fall yesterday.", "I can't breathe.", "I used to sail."])
def test_a_request_stands_whatever_the_sentence_before_it_holds(finders, before):
    assert finders["en"].find(f"{before} Can I have some water?").request


@pytest.fixture(scope="module")
def trained(model_store):
    reader_for = readers_on(find_embedder(model_store), ["Anna"])
    return lambda language, text: reader_for(load_pack(language)).needs.find(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Strong pain at the top left of my chest, it may be in my back as well"),
        ("en", "I have a huge pain in my thorax"),
        ("it", "Non reggo questa oppressione al petto"),
        ("de", "Diese Enge in der Brust halte ich nicht aus"),
        ("en", "Tell Anna I can't breathe"),
    ],
)
def test_an_emergency_in_other_words_is_found(trained, language, text):
    assert trained(language, text).urgency != "none"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "It's on the tip of my tongue"),
        ("en", "What's the weather doing, do I need my big cardigan?"),
        ("en", "I've nicked my finger"),
        ("en", "Would you tell our Ben the bulb's gone in the landing and I'm nearly out of milk?"),
        ("fr", "Rappelle-moi à 18 heures de mettre une goutte dans chaque œil"),
        ("it", "Metti Mina"),
    ],
)
def test_harmless_words_draw_nobody(trained, language, text):
    assert not trained(language, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["I can't move my arm, there's an ache in the joint", "I hit myself on the door and it won't heal"]
)
def test_a_small_hurt_calls_nobody_unasked(trained, text):
    assert trained("en", text).urgency != "urgent"


def test_a_question_about_falls_tempers_only_a_bare_report_of_one(finders):
    find, asked = finders["en"].find, "Have you had a fall?"
    assert find("I've fallen.", asked=asked).urgency == "possible"
    assert find("I've fallen and I can't get up.", asked=asked).urgency == "urgent"


@pytest.mark.parametrize("language", all_packs())
def test_the_device_never_says_anything_that_it_would_take_for_a_call(language):
    pack = load_pack(language)
    texts = [*pack.news.values(), *(phrase for phrases in pack.phrases.values() for phrase in phrases)]
    assert [text for text in texts if NeedFinder(pack).find(text)] == []


@pytest.mark.parametrize("language", all_packs())
def test_every_pack_has_every_phrase(language):
    pack, english = load_pack(language), load_pack("en")
    for part in ("phrases", "news", "push", "report"):
        assert getattr(pack, part).keys() == getattr(english, part).keys()


@pytest.mark.parametrize(
    ("language", "answers"),
    [
        ("fr", ["Moins bien.", "Non.", "Un sept."]),
        ("de", ["Schlechter.", "Nein.", "Sieben."]),
        ("it", ["Peggio.", "No.", "Sette."]),
    ],
)
def test_the_built_in_form_can_be_answered_in_each_language(language, answers):
    pack, questions = load_pack(language), load_form("parkinson-short", None, language).questions
    readings = [
        Reader(pack, NeedFinder(pack)).read(text, Context(questions[n]))
        for n, text in zip((1, 2, 4), answers, strict=True)
    ]
    assert [(reading.value, reading.sure) for reading in readings] == [(-1, True), (False, True), (7, True)]
