"""Requests for reminders and timers, read on Tuesday 9 March 2027 at 10:00."""

from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.card.forms.loading import parse_question
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.timing.lexicon import spoken_lexicon
from appliance.language.timing.pieces import Scope
from appliance.language.timing.settling import Gap, settle
from appliance.language.understanding.clock_questions import clock_question_in
from appliance.language.understanding.reminder_commands import command_in
from appliance.language.understanding.reminder_replies import answer_in, correction_in
from appliance.language.understanding.values import find_value

NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)


def rows(**tables):
    """By language, lines of words and what they give."""
    lines = [(language, line) for language, table in tables.items() for line in table.strip().split("\n")]
    cases = [pytest.param(language, *line.split(" => "), id=line.partition(" => ")[0]) for language, line in lines]
    return pytest.mark.parametrize(("language", "text", "wanted"), cases)


def shown(timing):
    if isinstance(timing, Gap):
        return f"?{timing.lack.name.lower()}"
    if isinstance(timing, timedelta):
        return f"in {timing}"
    if isinstance(timing, tuple):
        return " ".join(f"{moment:%d.%m. %H:%M}" for moment in timing)
    days = "".join(str(day + 1) for day in sorted(timing.days.named - timing.days.excepted))
    ends = [f"{day:%d.%m.}" for day in (timing.first, timing.last) if day not in (date.min, date.max)]
    times = [f"{datetime.min + each:%H:%M}" for each in timing.at]
    return " ".join([days + f"/{timing.days.every}" * (timing.days.every > 1), *times, *ends])


# ?: what is asked. ~: it is offered, and needs a yes. Days of the week count from Monday, as 1.
@rows(
    en="""
Remind me on the 20th of March at 2pm about the dentist => 20.03. 14:00: the dentist
Remind me March 20th at 2:15 PM about the dentist. Thank you. => 20.03. 14:15: the dentist
Remind me next week at 3pm to ring the bank => ?day: ring the bank
Remind me in two days at 3pm to ring the bank => 11.03. 15:00: ring the bank
Remind me every day except Sunday at 9am to take my iron => 123456 09:00: take my iron
Remind me every day but Sunday at 9am to take my iron => 123456 09:00: take my iron
Remind me every day at 9am, but not on Saturdays or Sundays, to walk => 12345 09:00: walk
Remind me every day, Sundays too, at 9am to walk => ?unclear: walk
Remind me every Monday and Thursday at 9am to put the bins out => 14 09:00: put the bins out
Remind me on Monday and Thursday at 9am about the bins => 11.03. 09:00 15.03. 09:00: the bins
Remind me on Monday at 9am and Thursday at 3pm about the bins => ?unclear: the bins
Set an alarm for 7am on weekdays => 12345 07:00
Remind me at 9am to take my iron every day => 1234567 09:00: take my iron
Remind me every day at 9am for 7 days to rest => 1234567 09:00 10.03. 16.03.: rest
Remind me from 10 to 14 April at 9am to rest => 1234567 09:00 10.04. 14.04.: rest
Remind me every 6 hours from 7am to 10pm to drink => 1234567 07:00 13:00 19:00: drink
Remind me every other day at 9am to weigh myself => ?first_day: weigh myself
Remind me on the 30th of every month at 9am to pay the rent => ?monthly: pay the rent
Remind me at 6pm to put a drop in each eye => 09.03. 18:00: put a drop in each eye
Remind me at 5pm to order the Sunday paper => 09.03. 17:00: order the Sunday paper
Remind me to order the Sunday paper at 5pm => 09.03. 17:00: order the Sunday paper
Remind me at 4pm that the taxi comes in 30 minutes => 09.03. 16:00: the taxi comes in 30 minutes
Remind me that the taxi comes at 4pm => ?when: the taxi comes at 4pm
Remind me at 5pm to ring Tom tomorrow => ?day: ring Tom tomorrow
Remind me to watch the 6 o'clock news at 5:55pm => 09.03. 17:55: watch the 6 o'clock news
Remind me to take 2 tablets with breakfast at 8am => 10.03. 08:00: take 2 tablets with breakfast
Remind me to take my pills at 8pm after dinner => ~09.03. 20:00: take my pills after dinner
Remind me about tomorrow's meeting tonight at 8 => 09.03. 20:00: tomorrow's meeting
Remind me at quarter past four this afternoon to take 1 tablet => 09.03. 16:15: take 1 tablet
Remind me at 4pm to take one and a half tablets => 09.03. 16:00: take one and a half tablets
Remind me at 6pm to take 1/2 tablet (blue) => 09.03. 18:00: take 1/2 tablet (blue)
Remind me in an hour and a quarter to say thank you => in 1:15:00: say thank you
Remind me at three, no, four in the afternoon to ring Tom => 09.03. 16:00: ring Tom
Remind me at three to ring Tom, no, at four pm => 09.03. 16:00: ring Tom
Remind me not at three but at four pm to rest => 09.03. 16:00: rest
Remind me at 8am and 8pm, no, 9pm every day to rest => ~1234567 08:00 21:00: rest
Remind me in ten, no, twenty minutes to stir it => in 0:20:00: stir it
remind me at um at three thirty pm to to ring tom please => 09.03. 15:30: ring tom
Remind me at 2 tonight to turn over => 10.03. 02:00: turn over
Remind me at midnight on Friday to lock up => 13.03. 00:00: lock up
Remind me tomorrow at seven to ring Tom => ?half: ring Tom
Remind me today at 3 to ring Tom => 09.03. 15:00: ring Tom
Remind me today at 9am to ring Tom => ?passed: ring Tom
Remind me next Friday at noon to pay Bob => ~12.03. 12:00: pay Bob
Remind me at 3 or 4pm to ring Tom => ?unclear: ring Tom
Remind me to ring before 3pm => ?when: ring before 3pm
Remind me at 3pm on Tom's birthday to ring him => ?unclear: ring him
Remind me a week on Friday at 3pm to ring Tom => ?unclear: ring Tom
Remind me on 30 February at 9am to ring Tom => ?unclear: ring Tom
Could you wake me up at ten to seven tomorrow morning, please? => 10.03. 06:50
Set a reminder to cancel the milk at 4pm => 09.03. 16:00: cancel the milk
Set a timer for three hours => in 3:00:00
Start a timer for half an hour => in 0:30:00
Set a timer for an hour and a half => in 1:30:00
Set a timer for 1 hour, 30 minutes and 10 seconds => in 1:30:10
set a twenty second timer => in 0:00:20
Set a timer for the eggs for three minutes => in 0:03:00: the eggs
Set another 5 minute timer => in 0:05:00
Put a timer on for ten minutes => in 0:10:00
Remind me once a week at 9am to rest => ?first_day: rest
Set a timer for ten => ~in 0:10:00
Tell me when ninety minutes have passed => in 1:30:00
""",
    de="""
Erinnere mich montags und donnerstags um 9 Uhr morgens an den Müll => 14 09:00: den Müll
Erinnere mich jeden Tag außer Sonntag um neun Uhr morgens an das Eisen => 123456 09:00: das Eisen
Erinnere mich morgen um drei an den Friseur => ?half: den Friseur
Erinnere mich morgen um 15 Uhr an den Tee => 10.03. 15:00: den Tee
Erinnere mich heute Abend um dreiviertel sechs an den Tee => 09.03. 17:45: den Tee
Kannst du mich Sonntagabend um halb acht an den Tatort erinnern? => 14.03. 19:30: den Tatort
Erinnere mich am 20.3. um 14.30 Uhr an den Zahnarzt => 20.03. 14:30: den Zahnarzt
Erinnere mich um 17 Uhr an den 80. Geburtstag => 09.03. 17:00: den 80. Geburtstag
Erinnere mich um 20 Uhr 2 Tabletten zu nehmen => 09.03. 20:00: 2 Tabletten zu nehmen
Erinnere mich um 17 Uhr, in jedes Auge einen Tropfen zu geben => 09.03. 17:00: in jedes Auge einen Tropfen zu geben
Erinnere mich um 18 Uhr daran, morgen den Müll rauszustellen => ?day: morgen den Müll rauszustellen
Erinnere mich um drei, nein, um vier Uhr nachmittags an Tom => 09.03. 16:00: Tom
Würdest du mich um 18 Uhr daran erinnern, Paul anzurufen? => 09.03. 18:00: Paul anzurufen
Stell den Wecker auf 19 Uhr ein => 09.03. 19:00
Timer für zweieinhalb Minuten stellen => in 0:02:30
Stelle einen Timer von einer Stunde und 5 Sekunden ein => in 1:00:05
Mach einen Timer für eine Dreiviertelstunde an => in 0:45:00
""",
    fr="""
Rappelle-moi le 20 mars à 14 heures d'aller chez le dentiste => 20.03. 14:00: aller chez le dentiste
Rappelle-moi ce soir à huit heures moins le quart d'appeler Paul => 09.03. 19:45: appeler Paul
Rappelle-moi à 18 heures de mettre une goutte dans chaque œil => 09.03. 18:00: mettre une goutte dans chaque œil
Rappelle-moi à 17 heures de commander le journal du dimanche => 09.03. 17:00: commander le journal du dimanche
Rappelle-moi le lundi et le jeudi à 21h30 de sortir => 14 21:30: sortir
Rappelle-moi tous les jours sauf le dimanche à neuf heures du matin de boire => 123456 09:00: boire
Rappelle-moi à trois heures, non, quatre heures de l'après-midi d'appeler Tom => 09.03. 16:00: appeler Tom
Rappelle-moi à 20 heures 2 comprimés => 09.03. 20:00: 2 comprimés
Rappelle-moi la semaine prochaine à 15h d'appeler Tom => ?day: appeler Tom
Mets un réveil pour 19 heures => 09.03. 19:00
Mets un minuteur de trois heures => in 3:00:00
Lance un minuteur d'un quart d'heure => in 0:15:00
Ajoute un minuteur de 1h30 => in 1:30:00
""",
    it="""
Ricordami ogni lunedì e giovedì alle 9 di mattina di buttare la spazzatura => 14 09:00: buttare la spazzatura
Ricordami alle 20 di prendere tutte le pastiglie => 09.03. 20:00: prendere tutte le pastiglie
Ricordami alle otto e un quarto stasera le gocce => 09.03. 20:15: le gocce
Ricordami stasera alle sette e tre quarti di bere => 09.03. 19:45: bere
Ricordami alle 20 mezza pastiglia => 09.03. 20:00: mezza pastiglia
Ricordami il 10 alle 20 di pagare => 10.03. 20:00: pagare
Ricordami alle tre, anzi alle quattro del pomeriggio, di chiamare Tom => 09.03. 16:00: chiamare Tom
Ricordami a giorni alterni alle 21 da domani di pesarmi => /2 21:00 10.03.: pesarmi
Svegliami domattina alle sette meno un quarto => 10.03. 06:45
Imposta un timer di un'ora e mezza => in 1:30:00
""",
)
def test_a_request_gives_its_time_and_its_own_words_or_a_question(language, text, wanted):
    command = command_in(text, load_pack(language), NOW.date())
    timing = settle(command.when, NOW, UTC)
    offered = "~" * (command.when.is_doubtful and not isinstance(timing, Gap))
    assert (command.action, offered + shown(timing) + f": {command.text}" * bool(command.text)) == ("remind", wanted)


# The intent, the minutes that name the timer, and the minutes to add or take off.
@rows(
    en="""
How long is left on the twenty minute timer? => list_reminders 20 0
What have I got to remember tomorrow? => list_reminders 0 0
Don't cancel the timer => list_reminders 0 0
Remove the 5 minute timer => cancel_reminder 5 0
I don't need that reminder any more => cancel_reminder 0 0
Don't remind me about the dentist => cancel_reminder 0 0
Take 2 minutes off the 10 minute timer => shorten_timer 10 2
Add 5 minutes to 10 minute timer => extend_timer 10 5
Move the reminder half an hour later => extend_timer 0 30
Put another 5 minutes on the timer => extend_timer 0 5
Put the timer on hold => pause_timer 0 0
Change the timer to 10 minutes => change_reminder 0 0
""",
    de="""
Beende bitte den 20 Minuten Timer => cancel_reminder 20 0
Die Erinnerung an den Friseur löschen => cancel_reminder 0 0
Zieh 2 Minuten vom 10 Minuten Timer ab => shorten_timer 10 2
Halte den Timer an => pause_timer 0 0
Setze den Timer fort => resume_timer 0 0
""",
    fr="""
Enlève le minuteur de 5 minutes => cancel_reminder 5 0
Enlève une minute au minuteur => shorten_timer 0 1
Augmente le minuteur de 5 minutes => extend_timer 0 5
Décale le rappel de 18h à 19h => change_reminder 0 0
""",
    it="""
Metti in pausa il timer di 5 minuti => pause_timer 5 0
Quanto manca al timer? => list_reminders 0 0
Sposta il promemoria delle 18 alle 19 => change_reminder 0 0
""",
)
def test_a_command_about_one_that_is_set(language, text, wanted):
    command = command_in(text, load_pack(language), NOW.date())
    minutes = [str((span or timedelta()).seconds // 60) for span in (command.which.span, command.amount)]
    assert [command.action, *minutes] == wanted.split()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *(
            ("en", text)
            for text in ("The alarm is going off", "I used to set the alarm for five", "Give me a countdown")
        ),
        *(("en", text) for text in ("The cramps wake me at three", "Remind me what she's called", "What time is tea?")),
        *(("de", text) for text in ("Ich erinnere mich an den Krieg", "Ich habe schöne Erinnerungen an Rom")),
        *(("fr", text) for text in ("Rappelle-moi le nom de ma fille", "J'ai mal au réveil", "C'est l'heure")),
        ("it", "Sono sveglia dalle cinque"),
    ],
)
def test_talk_that_only_has_their_words_is_no_command(language, text):
    pack = load_pack(language)
    assert (command_in(text, pack, NOW.date()), clock_question_in(text, pack, NOW.date())) == (None, None)


@rows(
    en="What's the date tomorrow? => date 10\nWhat is the date and the time => date time 9",
    de="Sag mir doch mal das heutige Datum => date 9\nWelcher Tag war gestern => date 8",
    fr="Donne-moi l'heure s'il te plaît => time 9",
    it="Che giorno è dopodomani => date 11",
)
def test_asking_the_time_or_a_date(language, text, wanted):
    intents, day = clock_question_in(text, load_pack(language), NOW.date())
    assert [*intents, str(day.day)] == wanted.split()


@rows(
    en="quarter to eight in the evening => 19:45\nhalf past twelve at night => 00:30\n0800 hours => 08:00",
    de="22:15 Uhr => 22:15\ndreiviertel sechs abends => 17:45\nfünf nach halb neun morgens => 08:35",
    fr="minuit et demi => 00:30\nhuit heures moins le quart du soir => 19:45",
    it="alle sette e venti di sera => 19:20",
)
def test_a_forms_answer_is_read_by_the_same_grammar(language, text, wanted):
    found = find_value(text, parse_question({"text": "OK?", "type": "time"}, 1, language), load_pack(language))
    assert (found.value, found.sure) == (wanted, True)


@pytest.mark.parametrize("language", all_packs())
@settings(max_examples=150)
@given(data=st.data())
def test_any_jumble_of_its_words_is_read_without_a_crash_and_the_text_is_only_their_own(language, data):
    pack, numbers = load_pack(language), ["0", "8", "12", "24", "30", "8:30", "1.5", "2027", "99999999", "½", ",", "-"]
    words = st.sampled_from(sorted(spoken_lexicon(language).phrases)) | st.sampled_from(numbers)
    asking = [pack.timing.spoken[kind].split(",")[0] for kind in ("remind", "timer")]
    text = " ".join([data.draw(st.sampled_from([*asking, ""])), *data.draw(st.lists(words, max_size=8))])
    command, correction = command_in(text, pack, NOW.date()), correction_in(text, pack, NOW.date(), None)
    for when in (command and command.when, correction and correction.when, answer_in(text, pack, Scope(NOW.date()))):
        assert when is None or shown(settle(when, NOW, UTC))
    assert not command or all(word.strip(",") in text for word in command.text.split())
