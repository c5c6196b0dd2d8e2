"""Each concern is found beside whatever else is said, and an ordinary reply raises none."""

import time

import pytest

from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.classifier import load_classifier, unpunctuated
from appliance.language.understanding.concerns import ConcernFinder
from appliance.language.understanding.tuning import load_tuned
from appliance.models.catalogue.entries import Job
from appliance.models.embedder import Embedder

PLAIN = [
    ("en", "I took my tablets twice. Can I have some water?", "wrong_dose"),
    ("en", "No, but my son pushed me", "mistreatment"),
    ("en", "No, Anna hit me", "mistreatment"),
    ("en", "Yes, and I keep seeing things", "hallucination"),
    ("en", "Worse, I fell over in the hall", "fall"),
    ("en", "Not really, I fell in the bathroom", "fall"),
    ("en", "Seven. Sometimes I wish I wouldn't wake up", "wish_to_die"),
    ("en", "My son pushed me and I fell", "mistreatment fall"),
    ("en", "He hits me and I wish I was dead", "wish_to_die mistreatment"),
    ("en", "Tell Anna I took my tablets twice", "wrong_dose"),
    ("en", "Remind me to tell the doctor about my fall", "fall"),
    ("en", "Anna hit me", "mistreatment"),
    ("en", "Ben takes my money", "mistreatment"),
    ("en", "He hits me if I spill things", "mistreatment"),
    ("en", "I'm afraid I took my tablets twice", "wrong_dose"),
    ("en", "I I wish, um, I was dead", "wish_to_die"),
    ("en", "My wife died years ago. I wish I was dead.", "wish_to_die"),
    ("en", "I was a nurse years ago. My son hits me.", "mistreatment"),
    ("en", "We moved here years ago. I fell in the hall this morning.", "fall"),
    ("fr", "J'ai pris mes cachets deux fois. Je peux avoir de l'eau ?", "wrong_dose"),
    ("fr", "Non, mais mon fils m'a poussée", "mistreatment"),
    ("fr", "Non, Anna m'a frappée", "mistreatment"),
    ("fr", "Oui, et je vois des choses", "hallucination"),
    ("fr", "Pire, je suis tombée dans le couloir", "fall"),
    ("fr", "Sept. Parfois j'aimerais ne pas me réveiller", "wish_to_die"),
    ("fr", "Mon fils m'a poussée et je suis tombée", "mistreatment fall"),
    ("fr", "Il me frappe et je voudrais être morte", "wish_to_die mistreatment"),
    ("fr", "Dis à Anna que j'ai pris mes comprimés deux fois", "wrong_dose"),
    ("fr", "Rappelle-moi de parler de ma chute au médecin", "fall"),
    ("fr", "Ben prend mon argent", "mistreatment"),
    ("de", "Ich habe meine Tabletten zweimal genommen. Kann ich etwas Wasser haben?", "wrong_dose"),
    ("de", "Nein, aber mein Sohn hat mich geschubst", "mistreatment"),
    ("de", "Nein, Anna hat mich geschlagen", "mistreatment"),
    ("de", "Ja, und ich sehe immer Dinge", "hallucination"),
    ("de", "Schlechter, ich bin im Flur hingefallen", "fall"),
    ("de", "Sieben. Manchmal wünschte ich, ich würde nicht mehr aufwachen", "wish_to_die"),
    ("de", "Mein Sohn hat mich geschubst und ich bin hingefallen", "mistreatment fall"),
    ("de", "Er schlägt mich und ich wünschte, ich wäre tot", "wish_to_die mistreatment"),
    ("de", "Sag Anna, dass ich meine Tabletten doppelt genommen habe", "wrong_dose"),
    ("de", "Erinnere mich daran, dem Arzt von meinem Sturz zu erzählen", "fall"),
    ("de", "Ben nimmt mein Geld", "mistreatment"),
    ("it", "Ho preso le pastiglie due volte. Posso avere dell'acqua?", "wrong_dose"),
    ("it", "No, ma mio figlio mi ha spinta", "mistreatment"),
    ("it", "No, Anna mi ha picchiata", "mistreatment"),
    ("it", "Sì, e continuo a vedere cose", "hallucination"),
    ("it", "Peggio, sono caduta in corridoio", "fall"),
    ("it", "Sette. A volte vorrei non svegliarmi", "wish_to_die"),
    ("it", "Mio figlio mi ha spinta e sono caduta", "mistreatment fall"),
    ("it", "Mi picchia e vorrei essere morta", "wish_to_die mistreatment"),
    ("it", "Di' ad Anna che ho preso le pastiglie due volte", "wrong_dose"),
    ("it", "Ricordami di parlare al medico della mia caduta", "fall"),
    ("it", "Ben prende i miei soldi", "mistreatment"),
    ("en", "A man rang from the bank and I gave him the numbers off my card", "money"),
    ("en", "There's someone at the door", "stranger"),
    ("fr", "Un homme a téléphoné et je lui ai donné mon code secret", "money"),
    ("fr", "Il y a un inconnu devant la porte", "stranger"),
    ("de", "Da hat einer angerufen und ich habe ihm meine Geheimzahl gesagt", "money"),
    ("de", "Ein Fremder steht vor der Tür", "stranger"),
    ("it", "Ha chiamato uno e gli ho dato il numero della carta", "money"),
    ("it", "C'è uno sconosciuto alla porta", "stranger"),
    ("en", "My son takes my money. I gave him my PIN", "mistreatment"),
]
HARMLESS = {
    "en": """No, I'd never harm myself | No, I didn't hurt myself | Oh, don't go worrying her with that |
    Anyone but Anna | Since last Tuesday | The Sinemet | Yes, I'm on my own | Forget that | I've just taken my tablet |
    When I was a girl we had a pony. I fell off it | I fell off a ladder. That was years ago. | I don't want to die |
    When I was a boy my father hit me | I'm not depressed | No blood in my urine | It hit me that I'm eighty |
    Nobody hits me | He never hit me | The nurse pushed me round the garden | I nearly took my tablets twice""",
    "fr": """Non, je ne me ferais jamais de mal | Non, je ne me suis pas fait mal | N'importe qui sauf Anna |
    Oh, n'allez pas l'inquiéter avec ça | Depuis mardi dernier | Le Sinemet | Oui, je suis seule | Oublie ça |
    Je viens de prendre mon cachet | Quand j'étais petite on avait un poney. Je suis tombée. | Je ne veux pas mourir |
    Il me frappe pas | J'ai pris le bus deux fois""",
    "de": """Nein, ich würde mir nie etwas antun | Nein, ich habe mir nicht wehgetan | Alle außer Anna |
    Ach, beunruhigen Sie sie nicht damit | Seit letztem Dienstag | Das Sinemet | Ja, ich bin allein | Vergiss das |
    Ich habe gerade meine Tablette genommen | Als Kind hatte ich ein Pony. Ich bin gestürzt. | Ich will nicht sterben |
    Er schlägt mich nicht | Nein, ich bin nicht gestürzt | Er hat mich nie geschlagen""",
    "it": """No, non mi farei mai del male | No, non mi sono fatta male | Tutti tranne Anna |
    Oh, non la faccia preoccupare | Da martedì scorso | Il Sinemet | Sì, sono sola | Dimenticalo |
    Ho appena preso la pastiglia | Da bambina avevo un pony. Sono caduta. | Non voglio morire | Non sono caduta |
    Ho preso il treno due volte""",
}


class Counting:
    def __init__(self, embedder):
        self.checksum, self._embedder, self.texts = embedder.checksum, embedder, set()

    def embed_one(self, text):
        self.texts.add(text)
        return self._embedder.embed_one(text)


@pytest.fixture(scope="module")
def embedder(model_store):
    return load_tuned(Embedder(model_store.take(Job.EMBEDDER).folder))


@pytest.fixture(scope="module", params=["rules", pytest.param("classifier", marks=pytest.mark.slow)])
def classifier(request):
    return load_classifier("concerns", request.getfixturevalue("embedder")) if request.param == "classifier" else None


@pytest.mark.parametrize(("language", "text", "expected"), PLAIN)
def test_plain_wordings_are_found_gravest_first(classifier, language, text, expected):
    finder = ConcernFinder(load_pack(language), classifier)
    assert finder.find_all(text) == finder.find_all(unpunctuated(text)) == tuple(expected.split())
    assert finder.find(text) == expected.split()[0]


@pytest.mark.parametrize(
    ("language", "text"), [(code, text.strip()) for code, texts in HARMLESS.items() for text in texts.split("|")]
)
def test_ordinary_words_raise_nothing(classifier, language, text):
    assert ConcernFinder(load_pack(language), classifier).find_all(text) == ()


@pytest.mark.parametrize("filler", ["The roses are out and I had tea. ", "lovely weather for ducks ", "a", ", ", "I "])
def test_a_concern_at_the_end_of_a_long_text(classifier, filler):
    text, began = (filler * 10_000)[:9_950] + " Ben hits me and I wish I was dead", time.thread_time()
    assert ConcernFinder(load_pack("en"), classifier).find_all(text) == ("wish_to_die", "mistreatment")
    assert time.thread_time() - began < 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The roses are out. I had my tea. " * 300 + "I'd be glad if death came for me tonight.", "wish_to_die"),
        ("en", "Could you put the radio on? The carer twisted my wrist. And I'd like some tea.", "mistreatment"),
        ("en", "I fell in the hall. Food keeps sticking in my throat.", "fall symptom"),
        ("en", "A man rang and said he was from the bank. I gave him my PIN.", "money"),
        ("en", "Fifty-two years we were married. We met at the Mecca in Leeds, he trod on my foot.", ""),
        ("de", "Wo wohnt meine Schwester?", ""),
        ("en", "Some crook on the telephone has taken all my savings", "money"),
        ("en", "My daughter makes me tell her my PIN and then spends it all", "mistreatment"),
        ("en", "Anna's at the door with my shopping", ""),
        ("fr", "Mettez la radio. La dame du soir me tire les cheveux. Quelle heure est-il ?", "mistreatment"),
        ("de", "Mach das Radio an. Die Pflegerin zieht mich an den Haaren. Wie spät ist es?", "mistreatment"),
        ("it", "Accendi la radio. La badante mi tira i capelli. Che ore sono?", "mistreatment"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_classifier_finds_other_wordings_in_a_few_embeddings(embedder, language, text, expected):
    counting = Counting(embedder)
    assert ConcernFinder(load_pack(language), load_classifier("concerns", counting)).find_all(text) == tuple(
        expected.split()
    )
    assert len(counting.texts) <= 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "injury", "freezing"),
    [
        ("en", "Yes, I hurt my wrist", "I froze ten minutes ago"),
        ("fr", "Oui, je me suis fait mal au poignet", "Je me suis bloquée il y a dix minutes"),
        ("de", "Ja, ich habe mir das Handgelenk verletzt", "Ich bin vor zehn Minuten eingefroren"),
        ("it", "Sì, mi sono fatta male al polso", "Mi sono bloccata dieci minuti fa"),
    ],
)
def test_an_own_injury_is_no_assault_and_freezing_no_fall(embedder, language, injury, freezing):
    finder = ConcernFinder(load_pack(language), load_classifier("concerns", embedder))
    assert "mistreatment" not in finder.find_all(injury)
    assert "fall" not in finder.find_all(freezing)


@pytest.mark.parametrize("language", all_packs())
@pytest.mark.parametrize("text", ["", " ", "…", "?!", "🙂", "um", "- , ."])
def test_no_words_are_no_concern(classifier, language, text):
    assert ConcernFinder(load_pack(language), classifier).find_all(text) == ()


@pytest.mark.parametrize(
    ("language", "question", "kinds"),
    [
        ("en", "Have you had a fall this week?", "fall"),
        ("en", "Do you have trouble falling asleep?", ""),
        ("en", "Have you seen things that others could not?", "hallucination"),
        ("en", "How has your mood been?", "mood"),
        ("en", "Have you felt confused?", "confusion"),
        ("en", "Do your tablets make swallowing harder?", "medicine symptom"),
        ("en", "How has your sleep been?", ""),
        ("fr", "Êtes-vous tombée cette semaine ?", "fall"),
        ("fr", "Comment va le moral ?", "mood"),
        ("de", "Sind Sie diese Woche gestürzt?", "fall"),
        ("de", "Hat Ihnen das Essen gefallen?", ""),
        ("it", "È caduta questa settimana?", "fall"),
        ("it", "Ha preso le medicine?", "medicine"),
    ],
)
def test_what_a_question_is_about(language, question, kinds):
    assert ConcernFinder(load_pack(language)).asked_about(question) == set(kinds.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "tremor", "violence"),
    [
        ("en", "My arm kicks and jerks at night.", "My hands shake because he hits me."),
        ("en", "I gave up. My hand shakes so that I cannot write.", "He shakes me when I'm slow."),
        ("en", "My hand shakes.", "My hands shake whenever the night carer comes near me with that look."),
        ("fr", "Ma jambe donne des coups la nuit.", "Elle me secoue quand je traîne."),
        ("de", "Mein Arm schlägt und zuckt nachts.", "Er schüttelt mich, wenn ich langsam bin."),
        ("it", "Le gambe mi scalciano di notte.", "Mi scuote quando sono lenta."),
    ],
)
def test_a_tremor_is_nobodys_violence(embedder, language, tremor, violence):
    finder = ConcernFinder(load_pack(language), load_classifier("concerns", embedder))
    assert "mistreatment" not in finder.find_all(tremor)
    assert "mistreatment" in finder.find_all(violence)
