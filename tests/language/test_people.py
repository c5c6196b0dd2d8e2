"""Who is meant, by name or relation. A wrong choice is the grave error, and a miss costs one more question."""

import time

import pytest

from appliance.card.settings import Caregiver
from appliance.domain.answer import PersonChoice
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.people import People

BOTH = ["Anna", "Ben"]
FAMILY = {"Anna": "Daughter", "Ben": "son"}


def people(language="en", caregivers=None, notes=()):
    return People(FAMILY if caregivers is None else caregivers, notes, load_pack(language))


def cases(**by_language):
    return [(language, text.strip()) for language, texts in by_language.items() for text in texts.split("|")]


def test_the_card_takes_a_relation():
    assert (Caregiver(name="Anna", relation="Tochter").relation, Caregiver(name="Ben").relation) == ("Tochter", None)


def test_every_language_knows_every_role_and_qualifier():
    known = [(set().union(*pack.people.relations), set(pack.people.qualifiers)) for pack in all_packs().values()]
    assert all(each == known[0] for each in known)


@pytest.mark.parametrize(
    ("language", "written", "said", "is_meant"),
    [
        ("en", "Daughter", "Call my daughter", True),
        ("en", "TOCHTER", "Call my daughter", True),
        ("en", "eldest son", "Get my son", True),
        ("en", "eldest son", "Get my youngest son", False),
        ("en", "daughter-in-law", "Call my daughter", False),
        ("en", "daughter-in-law", "Call my daughter in law", True),
        ("en", "son's wife", "Call my wife", False),
        ("en", "son's wife", "Call my son", False),
        ("en", "son's wife", "Call my daughter-in-law", True),
        ("en", "Anna's husband", "Call my husband", False),
        ("en", "night nurse", "Fetch the nurse", True),
        ("en", "daughter", "How is your daughter?", False),
        ("en", "daughter", "The girl brought my tea", False),
        ("en", "Margaret's daughter", "Call my daughter", True),
        ("en", "son épouse", "Call my son", False),
        ("en", "solicitor", "Call my son", False),
        ("fr", "Son", "Appelle mon fils", True),
        ("fr", "Son", "Elle a pris son sac", False),
        ("fr", "fille", "Appelle ma fille", True),
        ("fr", "fille", "Appelle ma belle-fille", False),
        ("fr", "fille", "Appelle ma petite-fille", False),
        ("fr", "Petite-fille", "Appelle ma petite-fille", True),
        ("fr", "daughter-in-law", "Appelle ma belle-fille", True),
        ("fr", "épouse", "La femme de ménage est venue", False),
        ("fr", "mari de sa fille", "Appelle mon mari", False),
        ("fr", "infirmière de nuit", "Appelez l'infirmière", True),
        ("de", "Tochter", "Sag es meiner Tochter", True),
        ("de", "Sohn", "Ruf meinen Sohn", True),
        ("de", "Schwester", "Ruf meine Schwester", True),
        ("de", "Schwester", "Ruf die Schwester", False),
        ("de", "Nachtschwester", "Ruf die Schwester", True),
        ("de", "Krankenschwester", "Ruf meine Schwester", False),
        ("de", "Mann", "Da ist ein Mann", False),
        ("de", "Mann", "Ruf meinen Mann", True),
        ("de", "ältester Sohn", "Ruf meinen ältesten Sohn", True),
        ("it", "nipote", "Chiama mia nipote", True),
        ("it", "niece", "Chiama mia nipote", True),
        ("it", "grandson", "Chiama mio nipote", True),
        ("it", "grandson", "Chiama mia nipote", False),
        ("it", "figlia maggiore", "Chiama mia figlia", True),
    ],
)
def test_a_relation_on_the_card(language, written, said, is_meant):
    assert (people(language, {"Kim": written, "Anna": None}).named_in(said) == "Kim") is is_meant


@pytest.mark.parametrize(
    ("language", "note", "said", "meant"),
    [
        ("en", "family daughter: Anna, visits on Sundays", "my daughter", "Anna"),
        ("en", "family: Her son Ben lives in Leeds and her daughter is Anna", "my daughter", "Anna"),
        ("en", "family: Her son Ben lives in Leeds and her daughter is Anna", "my son", "Ben"),
        ("en", "family: Anna (daughter), Ben (son)", "my son", "Ben"),
        ("en", "family: Anna, daughter, Ben, son", "my daughter", "Anna"),
        ("en", "family: daughter Anna, son Ben", "my son", "Ben"),
        ("en", "family: Her daughter, Anna, comes daily", "my daughter", "Anna"),
        ("en", "family: Anna is her daughter", "my daughter", "Anna"),
        ("en", "family: Her husband Tom is deaf", "my husband", "Tom"),
        ("en", "family: Peter, son, Anna, daughter", "my son", None),
        ("en", "family: Peter, son, Anna, daughter", "my daughter", "Anna"),
        ("en", "family: Anna's husband is Tom", "my husband", None),
        ("en", "family: Zoe's husband is Tom", "my husband", None),
        ("en", "family: Tom is Zoe's husband", "my husband", None),
        ("en", "family: Tom, husband of Zoe", "my husband", None),
        ("en", "family: Her daughter Anna and her husband Tom", "my husband", None),
        ("en", "family daughter husband: Tom", "my husband", None),
        ("en", "family: Her daughter's son Ben", "my son", None),
        ("fr", "family: Son fils Ben et sa fille Anna", "mon fils", "Ben"),
        ("fr", "family: Son mari Tom", "mon mari", "Tom"),
        ("en", "family: Son mari Tom", "my son", None),
        ("fr", "family: Le mari d'Anna est Tom", "mon mari", None),
        ("fr", "family daughter: Anna", "ma fille", "Anna"),
        ("de", "family: Ihre Tochter heißt Anna", "meine Tochter", "Anna"),
        ("de", "family: Annas Mann ist Tom", "mein Mann", None),
        ("it", "family: Sua figlia si chiama Anna", "mia figlia", "Anna"),
        ("it", "family: Il marito di Anna è Tom", "mio marito", None),
    ],
)
def test_a_relation_in_the_notes(language, note, said, meant):
    assert people(language, dict.fromkeys(["Anna", "Ben", "Tom"]), [note]).named_in(said) == meant


def test_the_card_wins_over_the_notes():
    assert people("en", {"Anna": "niece", "Ben": None}, ["family daughter: Anna"]).named_in("my daughter") is None


@pytest.mark.parametrize(
    ("names", "said", "meant"),
    [
        (BOTH, "Get Hannah", "Anna"),
        (BOTH, "I've been asleep", None),
        (["Anna", "Hannah"], "Get Hannah", "Hannah"),
        (["Anna", "Hannah"], "Get Ana", None),
        (["Anna Smith", "Anna Jones"], "Anna Jones please", "Anna Jones"),
        (["Anna Smith", "Anna Jones"], "Anna please", None),
        (["Nurse Maria", "Ben"], "Get Maria", "Nurse Maria"),
        (["Nurse Maria", "Ben"], "Get the nurse", "Nurse Maria"),
        (["Night nurse", "Ben"], "Get the night nurse", "Night nurse"),
        (["Will", "Anna"], "Will you get Anna?", "Anna"),
        (["Will", "Anna"], "Get Will", "Will"),
        (["Mum", "Dr Weber"], "Get Mum", "Mum"),
        (["Room 2 desk", "🙂"], "Get the desk", "Room 2 desk"),
        ([], "Get my daughter", None),
    ],
)
def test_a_name(names, said, meant):
    assert people("en", dict.fromkeys(names)).named_in(said) == meant


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(
        en="""Ben | Ben, please | My son | Tell my son Ben | The second one | Ben, he's a good lad | No, Ben |
        Only Ben |
        I'd rather you told Ben | Could you tell Ben? | Nobody but Ben | Ben, and nobody else | Ben won't mind |
        Um, Ben, I think | Ben Ben | Why not Ben? | Let Ben know | Yes, if Ben isn't busy |
        Oh, our Ben, I should think | Give Ben a ring""",
        fr="""Ben | Mon fils | Prévenez mon fils, s'il vous plaît | Le deuxième | Plutôt Ben, il est gentil |
        Dites-le à Ben""",
        de="Ben | Meinem Sohn | Sagen Sie es bitte meinem Sohn | Den zweiten | Lieber Ben, er ist ein guter Junge",
        it="Ben | Mio figlio | Lo dica a mio figlio | Il secondo | Meglio Ben, è un bravo ragazzo",
    ),
)
def test_one_is_chosen(language, reply):
    assert people(language).choice_in(reply, BOTH) == PersonChoice("Ben")


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(
        en="""Ben, not Anna | Not Anna, Ben | not Anna Ben | Ben not Anna | Anna… no, Ben | Don't tell Anna, tell Ben |
        Not my daughter, she'd be furious. Tell Ben. | Ben, not Anna, she hits me | Tell Ben. Anna hits me.""",
        fr="Ben, pas Anna | Pas Anna, mon fils | Anna… non, Ben | Ne dites rien à ma fille, prévenez Ben",
        de="Ben, nicht Anna | Anna nicht, Ben | Nicht Anna, sondern Ben | Anna… nein, Ben",
        it="Ben, non Anna | Anna no, Ben | Non ad Anna, a mio figlio | Anna… no, Ben",
    ),
)
def test_one_is_chosen_and_the_other_ruled_out(language, reply):
    assert people(language).choice_in(reply, [*BOTH, "Tom"]) == PersonChoice("Ben", frozenset({"Anna"}))


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(
        en="""Anyone but Anna | Anna is the one who does it | Don't tell Anna | Anna mustn't know | Not my daughter |
        I'm frightened of Anna | Anna would be furious | Anna? No! |
        Anna, wait, no | Anna, she hits me | It's Anna | Not the first one |
        Anna's the one who hits me | I don't trust Anna | She hits me. Anna. | Never tell Anna about it""",
        fr="Surtout pas ma fille | N'importe qui sauf Anna | C'est Anna qui me frappe | J'ai peur d'Anna | Anna, non",
        de="""Bloß nicht Anna | Alle außer Anna | Anna darf es nicht wissen |
        Ich habe Angst vor meiner Tochter | Anna nicht""",
        it="Tutti tranne Anna | Non lo dica a mia figlia | È Anna che lo fa | Ho paura di Anna | Anna no",
    ),
)
def test_ruling_one_out_chooses_only_the_last_one_left(language, reply):
    reader, anna = people(language, FAMILY | {"Tom": None}), frozenset({"Anna"})
    assert reader.choice_in(reply, [*BOTH, "Tom"]) == PersonChoice(None, anna)
    assert reader.choice_in(reply, ["Anna"]) == PersonChoice(None, anna)
    assert reader.choice_in(reply, BOTH) in (PersonChoice("Ben", anna), PersonChoice(None, anna))


@pytest.mark.parametrize("reply", ["Anyone but Anna", "Anna is the one who does it", "I'm frightened of my daughter"])
def test_the_last_one_left_is_chosen(reply):
    assert people().choice_in(reply, BOTH) == PersonChoice("Ben", frozenset({"Anna"}))


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(
        en="""Yes | No | Yes please | Anna or Ben | Anna? | Anna came on Sunday | Ben's wife | My sister |
        Tell the doctor |
        I don't know | Who is Ben? | Yes, if she isn't busy | She won't mind | My son Peter | Nobody helps me |
        Let Ben alone | What about Ben?""",
        fr="Oui | Non | Non mon fils | Ben oui | La femme de Ben | Anna est venue dimanche",
        de="Ja | Nein | Anna nicht Ben | Bens Frau | Sagen Sie es ruhig",
        it="Sì | No | Di Ben | Anna no Ben | La moglie di Ben",
    ),
)
def test_these_settle_nothing(language, reply):
    assert people(language).choice_in(reply, BOTH) == PersonChoice()


@pytest.mark.parametrize(
    "reply",
    ["Not Anna or Ben", "Neither Anna nor Ben", "Not Anna, and Ben is just as bad", "Anna hits me, they both do"],
)
def test_both_are_ruled_out(reply):
    assert people().choice_in(reply, BOTH) == PersonChoice(None, frozenset(BOTH))


@pytest.mark.parametrize(
    "reply",
    [
        "Ben, not Anna, he hits me",
        "Not Anna, tell the doctor",
        "Not Anna, Ben is away",
        "Not Anna, and not the other one",
        "Not Anna, and he's as bad",
    ],
)
def test_the_last_one_left_is_not_chosen_in_doubt(reply):
    assert people().choice_in(reply, BOTH).chosen is None


def test_a_reply_about_the_one_on_offer():
    reader = people()
    for reply in ("Not her", "She's the one who does it", "Oh, don't go worrying her with that"):
        assert reader.choice_in(reply, ["Anna"]) == PersonChoice(None, frozenset({"Anna"}))
    assert reader.choice_in("No, Anna", ["Anna"]).chosen is None
    assert reader.choice_in("No, tell Ben", ["Anna"]) == PersonChoice("Ben")
    assert reader.choice_in("Yes, tell Anna", ["Anna"]) == PersonChoice("Anna")


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(
        en="Neither | Nobody | No one, please | Don't tell anyone | Neither of them",
        fr="Personne | Ni l'un ni l'autre | Ne le dites à personne",
        de="Niemandem | Keinem von beiden | Sagen Sie es niemandem",
        it="Nessuno | Non lo dica a nessuno | Nessuno dei due",
    ),
)
def test_nobody(language, reply):
    assert people(language).choice_in(reply, BOTH) == PersonChoice(nobody=True)


@pytest.mark.parametrize(
    ("language", "reply"),
    cases(en="Either | I don't mind | You choose", fr="Peu importe", de="Das ist mir egal", it="Fa lo stesso"),
)
def test_either_is_the_first(language, reply):
    assert people(language).choice_in(reply, BOTH) == PersonChoice("Anna")


def test_a_relation_that_fits_two():
    sons = {"Ben": "eldest son", "Tom": "youngest son", "Anna": "daughter"}
    reader, among = people("en", sons), list(sons)
    assert reader.choice_in("My son", among) == PersonChoice()
    assert reader.choice_in("Not my son", among) == PersonChoice("Anna", frozenset({"Ben", "Tom"}))
    assert reader.choice_in("My youngest son", among) == reader.choice_in("My son, Tom", among) == PersonChoice("Tom")
    assert reader.accused_in("My son pushed me") == {"Ben", "Tom"}
    assert reader.accused_in("My son Tom pushed me") == {"Tom"}


@pytest.mark.parametrize(
    ("language", "text", "accused"),
    [
        ("en", "My son pushed me", "Ben"),
        ("en", "Ben's wife hits me", "Ben Sue"),
        ("en", "My son's wife hits me", "Ben Sue"),
        ("en", "The carer hit me, tell Ben", "Maria"),
        ("en", "the carer hit me tell Ben", "Maria"),
        ("en", "Tell Ben that my son pushed me", "Ben"),
        ("en", "Tell Anna that my son pushed me", "Ben"),
        ("en", "Tell Anna Ben hit me", "Ben"),
        ("en", "Tell Anna he hits me", ""),
        ("en", "Tell Ben he hurt me", "Ben"),
        ("en", "Tell Ben to stop hitting me", "Ben"),
        ("en", "Get Ben off me", "Ben"),
        ("en", "He hits me, don't tell Ben", "Ben"),
        ("en", "I told Ben and he hit me", "Ben"),
        ("en", "My children take my money", "Anna Ben"),
        ("en", "Somebody hit me", ""),
        ("fr", "Mon fils m'a poussée, prévenez ma fille", "Ben"),
        ("fr", "La femme de Ben me frappe", "Ben Sue"),
        ("fr", "Ma belle-fille me frappe avec son sac", "Sue"),
        ("de", "Die Schwester hat mich geschlagen, sagen Sie es meinem Sohn", "Maria"),
        ("de", "Bens Frau schlägt mich", "Ben Sue"),
        ("de", "Sag Anna, dass mein Sohn mich geschubst hat", "Ben"),
        ("it", "La badante mi picchia, chiama mio figlio", "Maria"),
        ("it", "Di' ad Anna che mio figlio mi ha spinta", "Ben"),
        ("it", "Di' a Ben che mi ha fatto male", "Ben"),
    ],
)
def test_who_is_accused(language, text, accused):
    caregivers = FAMILY | {"Sue": "daughter-in-law", "Maria": "night nurse"}
    assert people(language, caregivers).accused_in(text) == set(accused.split())


@pytest.mark.parametrize(
    ("language", "text"),
    cases(
        en="Anna, please | Get my daughter | Tell Ben, not Anna | Anyone but Anna | Call the second one",
        fr="Appelez ma fille | Surtout pas Ben",
        de="Holen Sie meine Tochter | Bloß nicht Ben",
        it="Chiami mia figlia | Tutti tranne Ben",
    ),
)
def test_only_a_choice(language, text):
    assert people(language).is_only_a_choice(text)


@pytest.mark.parametrize(
    ("language", "text"),
    cases(
        en="""Get Anna, I can't breathe | Anna, help | Get Anna quickly | Call an ambulance | Get a doctor | Yes |
        Not Anna, she's hitting me | Call the doctor | Nobody is coming | Get someone""",
        fr="Appelez ma fille, j'étouffe | Au secours Anna | Appelez le médecin",
        de="Hilfe, Anna | Holen Sie den Arzt",
        it="Aiuto, Anna | Chiami il medico",
    ),
)
def test_more_than_a_choice(language, text):
    assert not people(language).is_only_a_choice(text)


@pytest.mark.parametrize(
    ("language", "text", "name", "message"),
    [
        ("en", "Tell my daughter that I need milk", "Anna", "I need milk."),
        ("en", "Could you please let Ben know I'm fine!", "Ben", "I'm fine!"),
        ("en", "Um, tell my son Ben, the boiler's off.", "Ben", "The boiler's off."),
        ("en", "Tell Anna Ben is coming", "Anna", "Ben is coming."),
        ("en", "Send a message to Anna saying goodnight", "Anna", "Goodnight."),
        ("en", "Tell Anna", "Anna", ""),
        ("en", "Ask my daughter to ring me", "Anna", None),
        ("en", "Tell Zoe that Anna is coming", None, None),
        ("en", "Tell my sister that Anna is coming", None, None),
        ("en", "Tell Anna's husband I'm fine", None, None),
        ("en", "Tell me about Anna", None, None),
        ("en", "Let Anna in", None, None),
        ("en", "Don't tell Anna", None, None),
        ("fr", "Dis à ma fille que j'ai besoin de lait", "Anna", "J'ai besoin de lait."),
        ("fr", "Dis à Ben de venir", "Ben", None),
        ("fr", "Dis à Zoé qu'Anna arrive", None, None),
        ("de", "Sag meiner Tochter, ich brauche Milch", "Anna", "Ich brauche Milch."),
        ("de", "Sag meinem Sohn, dass ich Milch brauche", "Ben", None),
        ("de", "Sag Zoe, Anna kommt", None, None),
        ("it", "Di' a mia figlia che mi serve il latte", "Anna", "Mi serve il latte."),
        ("it", "Di' a Zoe che arriva Anna", None, None),
    ],
)
def test_the_addressee(language, text, name, message):
    assert people(language).addressee_in(text) == (name, text if message is None else message)


@pytest.mark.parametrize("language", all_packs())
@pytest.mark.parametrize("piece", ["", "Anna ", "not Anna, ", "my son's ", "tell Ben ", "the first ", "( ", "no , "])
def test_any_text_is_read_in_good_time(language, piece):
    reader, text, began = people(language), (piece * 10_000)[:10_000], time.process_time()
    assert reader.choice_in(text, BOTH).chosen in (None, *BOTH)
    assert reader.accused_in(text) <= set(BOTH)
    assert reader.addressee_in(text)[0] in (None, reader.named_in(text))
    assert time.process_time() - began < 2
