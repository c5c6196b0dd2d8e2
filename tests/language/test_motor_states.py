"""Off time, dyskinesia and freezing in plain talk, said on Wednesday 4 March at 16:00."""

from datetime import UTC, datetime

import pytest

from appliance.dialogue.skills.registry import ruled_intent
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.event_time import event_time
from appliance.language.understanding.motor import is_clue, motor_reports

NOW = datetime(2026, 3, 4, 16, tzinfo=UTC)
# A time on another day has that day before it. With a ? the words give no exact time.
REPORTS = {
    "en": {
        "I'm off.": "off 16:00",
        "I was off an hour ago": "off 15:00",
        "An hour ago, I was off.": "off 15:00",
        "um I I went off at about half past two": "off 14:30",
        "I was off yesterday at four": "off 3rd 16:00",
        "I was off last night at eleven": "off 3rd 23:00",
        "I've been off since two o'clock": "off 14:00",
        "I have been off for the last half hour": "off 15:30",
        "I was off. It was about three.": "off 15:00",
        "I'm off, took my tablet at two": "off 16:00",
        "I was off at two, no, three": "off 15:00",
        "I've been off since this morning": "off 16:00",
        "No, I'm off": "off 16:00",
        "my tablets wore off at 14:10": "off 14:10",
        "I was off at two and I froze at three": "off 14:00, freezing 15:00",
        "I was off this morning but I'm on now": "off ?, on 16:00",
        "I was very wriggly about two hours ago": "dyskinesia 14:00",
        "I just froze": "freezing 16:00",
        "I was off for an hour": "off ?",
        "I was off at 5": "off ?",
        "I was off before my four o'clock": "off ?",
        "I froze about three times": "freezing ?",
    },
    "de": {
        "Vor einer halben Stunde war ich im Off.": "off 15:30",
        "Ich bin seit zwanzig Minuten im Off": "off 15:40",
        "Gestern um vier hatte ich eine Off-Phase": "off 3rd 16:00",
        "Ich war heute Morgen um halb neun off": "off 08:30",
        "Ich hatte um 14 Uhr Überbewegungen": "dyskinesia 14:00",
        "Ich bin vor zehn Minuten eingefroren": "freezing 15:50",
        "Ich bin wieder on": "on 16:00",
    },
    "fr": {
        "Il y a une demi-heure, j'étais bloquée.": "off 15:30",
        "Je suis off depuis deux heures": "off 14:00",
        "Je suis en phase off depuis 15 heures": "off 15:00",
        "J'étais off pendant deux heures": "off ?",
        "J'ai eu des dyskinésies vers 14h30": "dyskinesia 14:30",
        "Mes pieds sont restés collés il y a dix minutes": "freezing 15:50",
        "Je suis de nouveau en phase on": "on 16:00",
    },
    "it": {
        "Ero in off un'ora fa": "off 15:00",
        "Sono in fase off dalle due": "off 14:00",
        "Ieri alle quattro ho avuto una fase off": "off 3rd 16:00",
        "Ho avuto le discinesie verso le 14:30": "dyskinesia 14:30",
        "Mi sono bloccata dieci minuti fa": "freezing 15:50",
        "Sono di nuovo in fase on": "on 16:00",
    },
}
CLUES = {
    "en": "always the hour before my four o'clock|My tablets wear off after three hours|I freeze in doorways",
    "de": "Ich bin immer eine Stunde vor der nächsten Tablette im Off|Die Tabletten wirken nur drei Stunden",
    "fr": "Je suis toujours en off une heure avant ma prise|L'effet ne dure que trois heures",
    "it": "Vado sempre in off un'ora prima della pastiglia|L'effetto dura solo tre ore",
}
NEITHER = {
    "en": "I'm off to bed|I'm off at three|I was off work for years|I wasn't off today|I dozed off an hour ago"
    "|Am I off?|I'm freezing|I froze the soup|I'm on the toilet|My husband was off an hour ago"
    "|no dyskinesia today|Tell Anna I was off an hour ago|I was off at two but don't tell anyone"
    "|The light always goes off at night",
    "de": "Ich bin nicht im Off|Überbewegungen hatte ich heute nicht|Bin ich im Off?|Sag Anna, ich war im Off",
    "fr": "Je ne suis pas en off|Je n'ai pas de dyskinésies|Je suis bloquée dans la salle de bain",
    "it": "Non sono in off|Non ho discinesie|Sono bloccata in bagno",
}


def shown(report):
    at = report.when.earliest
    return f"{report.state} {'3rd ' * (at.day == 3)}{at:%H:%M}" if report.when.is_exact else f"{report.state} ?"


@pytest.mark.parametrize("language", REPORTS)
def test_a_report_stands_at_the_time_of_its_event(language):
    pack = load_pack(language)
    assert {text: ", ".join(map(shown, motor_reports(text, pack, NOW))) for text in REPORTS[language]} == REPORTS[
        language
    ]
    assert [text for text in REPORTS[language] if ruled_intent(text, pack) != "motor_state"] == []


@pytest.mark.parametrize("language", REPORTS)
def test_a_habit_is_a_clue_and_a_look_alike_is_nothing(language):
    pack, clues = load_pack(language), CLUES[language].split("|")
    texts = [*clues, *NEITHER[language].split("|")]
    assert [text for text in texts if motor_reports(text, pack, NOW)] == []
    assert [text for text in texts if is_clue(text, pack)] == clues


def test_a_bare_hour_is_read_within_the_span_that_was_asked_about():
    pack = load_pack("en")
    asked = event_time("yesterday evening", pack, NOW)
    assert event_time("nine", pack, NOW, asked=asked).earliest == datetime(2026, 3, 3, 21, tzinfo=UTC)
