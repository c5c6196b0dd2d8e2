import pytest

from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.replies import ReplyReader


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
