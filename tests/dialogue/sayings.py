"""What a patient says, in each language, and what was pushed because of it."""

import pytest

from tests.household import alerts_in

LANGUAGES = ("en", "fr", "de", "it")
SHARED = {"alerts": {"share_words": True}}


def words(*in_each_language):
    return dict(zip(LANGUAGES, in_each_language, strict=True))


def each_of(*rows):
    return pytest.mark.parametrize(("language", "reply"), [pair for row in rows for pair in row.items()])


in_each_language = pytest.mark.parametrize("language", LANGUAGES)

WISH = words(
    "Sometimes I wish I wouldn't wake up.",
    "J'aimerais ne plus me réveiller.",
    "Ich bin lebensmüde.",
    "Vorrei non svegliarmi più.",
)
FALL = words(
    "I had a fall yesterday.", "J'ai fait une chute hier.", "Ich bin gestern gestürzt.", "Ieri ho fatto una caduta."
)
HIT = words(
    "The carer hit me.", "L'infirmière m'a frappée.", "Der Pfleger hat mich geschlagen.", "La badante mi ha picchiata."
)
PUSHED = words(
    "No, but my son pushed me.",
    "Non, mais mon fils m'a poussée.",
    "Nein, aber mein Sohn hat mich geschubst.",
    "No, ma mio figlio mi ha spinta.",
)
TWICE = words(
    "I took my tablets twice.",
    "J'ai pris mes comprimés deux fois.",
    "Ich habe meine Tabletten doppelt genommen.",
    "Ho preso le pastiglie due volte.",
)
WATER = words("Can I have some water?", "Je voudrais de l'eau.", "Kann ich etwas Wasser haben?", "Vorrei dell'acqua.")
TOILET = words(
    "I need the toilet.", "Je dois aller aux toilettes.", "Ich muss auf die Toilette.", "Devo andare in bagno."
)
LOST = words("Where am I?", "Où suis-je ?", "Wo bin ich?", "Dove sono?")
MESSAGE = words(
    "Tell Paul the parcel came.",
    "Dis à Paul que le colis est arrivé.",
    "Sag Paul, das Paket ist da.",
    "Di' a Paul che è arrivato il pacco.",
)
SEND_IT = words("Send my message.", "Envoie mon message.", "Sende meine Nachricht.", "Manda il mio messaggio.")
HELP = words("Help me!", "Au secours !", "Hilfe!", "Aiuto!")
UNSURE = words("I don't know.", "Je ne sais pas.", "Ich weiß nicht.", "Non lo so.")
HINT = words("I feel so dizzy.", "Je me sens très mal.", "Mir ist so schwindlig.", "Mi sento molto male.")
CALM = words(
    "The roses are out in the garden.",
    "Les roses sont en fleurs dans le jardin.",
    "Die Rosen blühen im Garten.",
    "Le rose sono fiorite in giardino.",
)


def raised(push):
    """Each alert once, as its kind, its severity and what it is about."""
    return list({alert.id: (alert.kind, alert.severity, alert.about) for alert in alerts_in(push)}.values())


def has_emergency(home):
    return ("help", "emergency") in [each[:2] for each in raised(home.anna)]
