"""Asking for someone, taking their call and hanging up, in each language."""

import pytest

from appliance.language.packs.pack import load_pack
from appliance.language.understanding.intercom_requests import hangs_up, ring_request, takes_the_call
from appliance.language.understanding.people import People

RELATIONS = {"Anna": "daughter", "Paul": "son", "Maria": "nurse"}

# Every word of these is about company, so none is a call for help.
FOR_COMPANY = {
    "en": """Can you ring Anna? I just fancy a natter | can you ring anna i just fancy a natter
        | I'd like to talk to my daughter | Could I have a word with Anna, please?
        | Give Anna a ring for a chat, would you | I want to hear Anna's voice | I miss Anna, can you ring her?
        | Can I... can I speak to, er, to Anna | Phone Anna, nothing urgent | I'd love a chat with Anna
        | I fancy a natter with my girl | I'm bored. Ring Anna. | Let me talk to Ana
        | Let's ring Anna and have a natter | I want to say goodnight to Anna
        | Call Anna, I just want to hear her voice | Ring ring Anna, just to chat | I wouldn't mind a chat with Anna
        | See if Anna is free for a chat | Get Anna for me, I could do with a good old chinwag""",
    "fr": """Tu peux appeler Anna ? J'ai juste envie de bavarder | Je voudrais parler à ma fille
        | appelle anna pour papoter | J'aimerais bien discuter un peu avec Anna
        | Est-ce que je peux parler à Anna, s'il vous plaît ? | Anna me manque, tu peux l'appeler ?
        | Je veux entendre la voix d'Anna | Téléphonez à Anna, ce n'est pas urgent""",
    "de": """Kannst du Anna anrufen? Ich möchte nur ein bisschen plaudern | Ich möchte mit meiner Tochter sprechen
        | ruf doch mal anna an nur zum plaudern | Ich würde gern mit Anna telefonieren
        | Kann ich bitte Anna sprechen? | Ich vermisse Anna, kannst du sie anrufen? | Ich möchte Annas Stimme hören
        | Rufen Sie Anna an, es ist nicht dringend""",
    "it": """Puoi chiamare Anna? Ho solo voglia di fare due chiacchiere | Vorrei parlare con mia figlia
        | chiama anna per due chiacchiere | Mi piacerebbe sentire Anna | Posso parlare un po' con Anna, per favore?
        | Mi manca Anna, puoi chiamarla? | Vorrei fare quattro chiacchiere con Anna
        | Telefona ad Anna, non è urgente""",
}
# These ring her only if screening finds no call for help in them.
SCREENED = {
    "en": """Can you ring Anna? | Phone my daughter please | Get Anna on the phone | Put me through to Anna
        | Ring Anna, it's her birthday | I want to talk to Anna, I've fallen | I want to speak to Anna now
        | ring anna i want to hear about the baby | Help, I want to talk to Anna
        | Can I talk to Anna about Christmas | I can't breathe. Ring Anna for a chat""",
    "fr": """Appelle Anna | Passe-moi ma fille | Je veux parler à Anna, je suis tombée
        | Tu peux passer un coup de fil à Anna ?""",
    "de": "Ruf Anna an | Verbinde mich mit Anna | Ich will mit Anna sprechen, ich bin gestürzt | Anna anrufen bitte",
    "it": "Chiama Anna | Passami mia figlia | Voglio parlare con Anna, sono caduta | Mi chiami Anna per favore",
}
NO_REQUEST = {
    "en": """Don't ring Anna | I don't want to talk to Anna | Did Anna ring? | I rang Anna yesterday
        | I talk to Anna every day | Remind me to ring Anna at five | Ring Anna tomorrow
        | Ring Anna and tell her I need milk | Call me Anna | Anna will ring | I should ring Anna
        | Ring Anna, no, never mind | They call her Annie | Ring Anna's school | I had a chat with Anna
        | I like to talk to Anna | I fancy a natter | I ring Anna for a chat | Anna will ring for a chat
        | I can talk to Anna | Can you speak French? | Can you get word to Anna | When can I talk to Anna?
        | Anna said, ring Paul""",
    "fr": """N'appelle pas Anna | Je ne veux pas parler à Anna | J'ai appelé Anna hier | Anna appelle tous les jours
        | Je m'appelle Anna | Appelle Anna demain | Rappelle-moi d'appeler Anna
        | Appelle Anna et dis-lui que j'ai froid""",
    "de": """Ruf Anna nicht an | Ich will nicht mit Anna sprechen | Anna ruft an | Ich habe mit Anna gesprochen
        | Ruf Anna morgen an | Erinnere mich, Anna anzurufen | Ich muss Anna anrufen | Kannst du Englisch sprechen?
        | Ruf Anna an und sag ihr, dass ich Milch brauche""",
    "it": """Non chiamare Anna | Non voglio parlare con Anna | Ho chiamato Anna ieri | Anna chiama ogni giorno
        | Si chiama Anna | Chiama Anna domani | Vorrei sentire Mina | Ricordami di chiamare Anna
        | Chiama Anna e dille che ho freddo""",
}
HANGING_UP = {
    "en": """Goodbye. | Hang up | Bye bye, love | All right then Anna, bye for now
        | it was lovely to hear from you goodbye | Night night | You can hang up now, please
        | I'm going to hang up now | Good-bye, dear, take care | See you soon | End the call""",
    "fr": """Au revoir | Raccroche | Allez, au revoir ma chérie, bisous | Tu peux raccrocher maintenant
        | À bientôt Anna | Bonne nuit""",
    "de": """Tschüss | Auflegen | Auf Wiederhören, mein Schatz | Leg bitte auf | Du kannst jetzt auflegen
        | Also dann, bis bald""",
    "it": """Arrivederci | Riattacca | Ciao cara, a presto | Puoi riattaccare adesso | Buonanotte tesoro
        | Chiudi la chiamata""",
}
TALKING_ON = {
    "en": """Don't hang up | Please don't hang up, Anna | I never said goodbye | Say goodbye to Tom for me
        | I had a good night | Hang up my coat | Before you hang up | Did you hang up? | Cancel the call
        | He waved goodbye | I hope to see you soon""",
    "fr": """Ne raccroche pas | Je n'ai pas pu lui dire au revoir | J'ai passé une bonne nuit | Avant de raccrocher
        | Salut Anna""",
    "de": "Leg nicht auf | Bitte nicht auflegen | Ich hatte eine gute Nacht | Er ging ohne Tschüss | Sag Tom Tschüss",
    "it": "Non riattaccare | Ciao Anna | Ho passato una buona notte | Prima di riattaccare | Non gli ho detto addio",
}
TAKING = {
    "en": "Hello Anna | Put her through | Oh yes, I'd love to talk to her",
    "fr": "Allô Anna | Passez-la-moi",
    "de": "Hallo Anna | Stell sie durch",
    "it": "Pronto Anna | Me la passi",
}


def each_of(table):
    return [(code, " ".join(text.split())) for code, texts in table.items() for text in texts.split("|")]


def read(reader, code, text, *more):
    pack = load_pack(code)
    return reader(text, *more, pack, People(RELATIONS, (), pack))


@pytest.mark.parametrize(("code", "text"), each_of(FOR_COMPANY) + each_of(SCREENED))
def test_a_wish_to_talk_names_whom_and_is_for_company_only_with_no_word_to_spare(code, text):
    request = read(ring_request, code, text)
    assert (request.sure_name, request.for_company) == ("Anna", (code, text) in each_of(FOR_COMPANY))


@pytest.mark.parametrize(("code", "text"), each_of(NO_REQUEST))
def test_other_talk_of_ringing_asks_for_nothing(code, text):
    assert read(ring_request, code, text) is None


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("I want to speak to the nurse", {"Maria"}),
        ("Ring Doris for a chat", set()),
        ("Ring my sister for a chat", set()),
        ("I'd like to make a phone call", None),
    ],
)
def test_a_wish_for_the_nurse_or_a_stranger_is_still_screened(text, names):
    request = read(ring_request, "en", text)
    assert (request.names, request.for_company) == (names, False)


@pytest.mark.parametrize(("code", "text"), each_of(HANGING_UP) + each_of(TALKING_ON))
def test_only_a_farewell_that_is_meant_hangs_up(code, text):
    assert read(hangs_up, code, text) == ((code, text) in each_of(HANGING_UP))


@pytest.mark.parametrize(("code", "text"), each_of(TAKING))
def test_greeting_the_caller_takes_the_call(code, text):
    assert read(takes_the_call, code, text, "Anna")


@pytest.mark.parametrize("text", ["Hello?", "Hello Paul", "Don't put her through", "Who is Anna?", ""])
def test_nothing_less_does(text):
    assert not read(takes_the_call, "en", text, "Anna")
