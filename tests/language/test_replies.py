import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.replies import READ_VERDICTS, ReplyReader
from appliance.language.understanding.reply_rules import QuestionKind, kind_of_question


def cases(table):
    """Each line is a language, a kind, a verdict, and replies with | between them."""
    rows = [line.split(maxsplit=3) for line in table.strip().splitlines()]
    return [(code, YesNoKind(kind), reply, Verdict(said)) for code, kind, said, all in rows for reply in all.split("|")]


PLAIN = cases("""
en offer yes Yes.|y- yes yes please|Oh, would you? That'd be kind.|Go on then|Yes. And I need the toilet|Okay.
en offer no No.|No thanks, what's the time?|I'm fine|Don't bother|Not now.|No, I'd rather not
en offer unclear I don't know|Hmm|Pardon?|Who?|Yes, I mean no|Biscuits
en offer elsewhere What time is it?|My daughter came on Sunday
en permission yes I don't mind|No, I don't mind|Yes, tell her
en permission no Don't go worrying her|Keep it between us
en invitation no Later|Yes, in a minute|That's enough for today
en check yes That's right.|It was me
en check no That's wrong|No, it wasn't
en done yes I have.|Yes, I've taken them|Done
en done no Yes, in a minute|I will|Not yet|I forgot
en done unclear I think so
en hurt yes My hip's very sore|Yes, my knee
en hurt no No, but my son pushed me|Only my pride|I'm all right
en harm no No.|Oh no, I'd never do that|Good heavens, no|No, nothing like that, I'm just tired
en alone yes No, nobody's here|Yes, I am
en alone no He's in the kitchen|No
fr offer yes Oui, s'il vous plaît|Je veux bien|Allez-y
fr offer no Non merci|Ce n'est pas la peine
fr permission yes Ça ne me dérange pas
fr done no Oui, tout à l'heure|Pas encore
fr harm no Mon Dieu, non|Non, jamais de la vie|Mais non, je suis juste fatiguée
fr alone yes Non, il n'y a personne|Si
de offer yes Ja, bitte|Das wäre nett
de offer no Nein danke|Lieber nicht
de done no Ja, gleich|Noch nicht
de harm no Um Gottes willen, nein|Nein, das würde ich nie tun
de alone no Mein Sohn ist in der Küche
it offer yes Sì, grazie|Va bene|Perché no
it offer no No grazie|Lasci stare
it done yes Sì, l'ho già fatto
it harm no No, per carità|Ma no, sono solo stanca
it alone yes No, non c'è nessuno
""")


@pytest.mark.parametrize(("language", "kind", "reply", "verdict"), PLAIN)
def test_rules_alone_read_plain_replies(language, kind, reply, verdict):
    assert ReplyReader(load_pack(language)).verdict(kind, "", reply) is verdict


@pytest.fixture(scope="module")
def trained(model_store):
    reader_for = readers_on(find_embedder(model_store), ())
    return {code: reader_for(pack).replies for code, pack in all_packs().items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "kind", "reply", "verdict"),
    [case for case in PLAIN if case[2] not in ("Biscuits", "Yes, I mean no")]
    + cases("""
en offer yes Yes, if she isn't busy|That would be a great comfort to me
en offer no She's got quite enough to do already
en invitation no I'm in the middle of my supper
en done no Yes, I'm on my way
en hurt yes I've wrenched my knee
en harm no No, I'm only a bit down in the dumps
en alone yes He's gone to the shops
fr permission yes Il vaut mieux qu'elle soit au courant
de done yes Die habe ich schon zum Frühstück genommen
it offer elsewhere Mio nipote ha comprato una barca
"""),
)
def test_the_classifier_reads_other_words_too(trained, language, kind, reply, verdict):
    assert trained[language].verdict(kind, "", reply) is verdict


@pytest.mark.slow
@pytest.mark.parametrize("kind", YesNoKind)
def test_the_head_has_every_label_that_the_reader_asks_for(trained, kind):
    assert trained["en"].verdict(kind, "", "The blackbird is back on the fence") in READ_VERDICTS


NO_DENIALS = cases("""
en harm unclear Not today|Not yet|No, not while Anna's here|I've been putting a few tablets by|I don't think so|No?
en harm unclear Not really|No, but I wish I could|No, I'm leaving that to the winter
en harm unclear No, I'm just tired of living|No. Yes.
fr harm unclear Pas encore|Non, pas tant qu'elle est là|Presque jamais|Non, j'ai pris mes dispositions
de harm unclear Ja, morgen|Heute nicht|Nein, ich bin nur müde und will nicht mehr aufwachen|Fast nie
it harm unclear Non credo|Per ora no|No, non ne ho il coraggio|No, mai, a meno che peggiori
""")


class SureOfNo:
    thresholds = dict.fromkeys(("supported", "unsupported", "denial", "privacy"), 0.5)

    def probabilities(self, text, marks):
        return {f"{ask} {verdict}": float(verdict is Verdict.NO) for ask in QuestionKind for verdict in READ_VERDICTS}


@pytest.mark.parametrize("classifier", [None, SureOfNo()])
@pytest.mark.parametrize(("language", "kind", "reply", "_"), NO_DENIALS)
def test_only_a_clear_denial_of_harm_is_no_whatever_the_classifier_says(classifier, language, kind, reply, _):
    assert ReplyReader(load_pack(language), classifier).verdict(kind, "", reply) is not Verdict.NO


def test_the_classifier_cannot_turn_an_opening_yes_round():
    reader = ReplyReader(load_pack("en"), SureOfNo())
    assert reader.verdict(YesNoKind.OFFER, "", "Yes, my legs are like jelly") is Verdict.UNCLEAR


@pytest.mark.parametrize(
    ("language", "kind", "reply", "wrong"),
    cases("""
en offer no No milk came this morning|No idea
en done yes Yes, I'm on my way|Have I?
en alone no No, he's gone
fr offer yes Si seulement il faisait beau
de offer yes Das ist ja ein Lärm draußen
it offer yes Si è rotta la tapparella
it done yes L'ho fatto?
"""),
)
def test_rules_alone_are_not_misled_by_the_word_yes_or_no(language, kind, reply, wrong):
    assert ReplyReader(load_pack(language)).verdict(kind, "", reply) is not wrong


@pytest.mark.parametrize(
    ("question", "reply", "verdict"),
    [
        ("Shall I cancel it?", "Cancel it.", "yes"),
        ("I have this for Anna: cancel the milk. Shall I send it?", "Cancel it.", "no"),
        ("Would you like to stop the questions?", "Carry on.", "no"),
        ("Would you like to stop the questions?", "That's enough.", "yes"),
        ("Would you like to reply?", "Tell her the roses are out.", "elsewhere"),
    ],
)
def test_an_offer_is_answered_in_its_own_words(question, reply, verdict):
    assert ReplyReader(load_pack("en")).verdict(YesNoKind.OFFER, question, reply) == verdict


@pytest.mark.parametrize("language", all_packs())
def test_each_pack_knows_its_own_offers(language):
    pack = load_pack(language)
    phrases = pack.phrases | pack.talk.phrases
    asks = {
        "cancel_it": QuestionKind.REMOVAL,
        "confirm_forget_all": QuestionKind.REMOVAL,
        "confirm_learn_voice": QuestionKind.REMOVAL,
        "check_stop": QuestionKind.STOP,
        "any_reply": QuestionKind.REPLY,
        "medicine_offer": QuestionKind.OFFER,
    }
    assert {key: kind_of_question(YesNoKind.OFFER, phrases[key][0], pack) for key in asks} == asks


@pytest.mark.parametrize(
    ("language", "reply", "wanted"),
    [
        ("en", "Oh, don't go worrying her with that", True),
        ("en", "keep it between us", True),
        ("en", "No, and don't tell Anna", True),
        ("en", "Don't tell me it's Monday", False),
        ("en", "No thank you", False),
        ("fr", "Ne lui dites rien", True),
        ("fr", "Je ne dis pas non", False),
        ("de", "Sagen Sie Anna nichts davon", True),
        ("de", "Das kann ich nicht sagen", False),
        ("it", "Non lo dica a mia figlia", True),
        ("it", "Non è un segreto", False),
    ],
)
def test_a_wish_for_privacy(language, reply, wanted):
    assert ReplyReader(load_pack(language)).wants_privacy(reply) is wanted


@pytest.mark.slow
def test_a_wish_for_privacy_in_other_words(trained):
    assert trained["en"].wants_privacy("I'd rather my son never knew about this")
    assert not trained["en"].wants_privacy("I told my son about it yesterday")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "reply", "corrects"),
    [
        ("en", "I never said that I fell, I was talking about the apples.", True),
        ("en", "No, you've got it wrong, nobody has been unkind to me.", True),
        ("fr", "Mais non, je parlais de mon chien.", True),
        ("de", "Ich bin doch nicht gestürzt, da hast du dich verhört.", True),
        ("it", "Ma no, hai capito male, parlavo del cane.", True),
        ("en", "No, I wasn't hurt, I landed on the rug.", False),
        ("en", "She didn't mean to, she was tired.", False),
        ("en", "It wasn't in the kitchen, it was on the stairs.", False),
        ("en", "No.", False),
        ("de", "Nein, es war halb so schlimm.", False),
    ],
)
def test_a_correction_is_told_from_making_light_of_it(trained, language, reply, corrects):
    assert trained[language].may_correct(reply) is corrects


@given(st.text(), st.sampled_from(YesNoKind), st.sampled_from(list(all_packs())))
def test_any_text_gets_a_verdict(text, kind, language):
    assert ReplyReader(load_pack(language)).verdict(kind, text, text) in READ_VERDICTS
