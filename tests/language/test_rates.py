"""Rates against generated scales: the option that holds the rate, and never another."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.domain.form import Choice, Kind, Question
from appliance.language.packs.pack import load_pack
from appliance.language.sentences import spoken
from appliance.language.understanding.values import find_value

# Periods are by their days, with four weeks to a month.
WORDS = {
    "en": {
        "asked": ["How often did it happen?", "In the past three months, how often did it happen?"],
        "never": ["Never", "Not at all", "Never in the last 3 months", "Not during the past 3 months"],
        "once": "once",
        "times": ["{} times"],
        "range": ["{}-{} times", "{} to {} times"],
        "or_more": [
            "{n} or more times {per}",
            "At least {n} times {per}",
            "{n}+ times {per}",
            "{n} times {per} or more",
        ],
        "less": "Less than once {}",
        "per": {1: ["a day", "per day", "daily"], 7: ["a week", "per week", "each week"], 28: ["a month", "per month"]},
        "every": ["every {} days", "once every {} days"],
        "around": ["{}", "About {}.", "Oh, {}, I think.", "um I'd say {}"],
    },
    "fr": {
        "asked": ["À quelle fréquence est-ce arrivé ?", "Ces trois derniers mois, combien de fois est-ce arrivé ?"],
        "never": ["Jamais", "Pas du tout", "Jamais au cours des 3 derniers mois"],
        "once": "une fois",
        "times": ["{} fois"],
        "range": ["{}-{} fois", "{} à {} fois", "Entre {} et {} fois"],
        "or_more": ["{n} fois ou plus {per}", "Au moins {n} fois {per}", "{n} fois {per} ou plus"],
        "less": "Moins d'une fois {}",
        "per": {1: ["par jour"], 7: ["par semaine", "chaque semaine"], 28: ["par mois"]},
        "every": ["tous les {} jours", "une fois tous les {} jours"],
        "around": ["{}", "Environ {}.", "Euh, je dirais {}."],
    },
    "de": {
        "asked": ["Wie oft kam das vor?", "Wie oft kam das in den letzten drei Monaten vor?"],
        "never": ["Nie", "Überhaupt nicht", "Nie in den letzten 3 Monaten"],
        "once": "einmal",
        "times": ["{} Mal"],
        "range": ["{}-{} Mal", "{} bis {} Mal", "{}- bis {}-mal"],
        "or_more": ["{n} Mal oder öfter {per}", "Mindestens {n}-mal {per}", "{n}x {per} oder häufiger"],
        "less": "Weniger als einmal {}",
        "per": {1: ["am Tag", "pro Tag", "täglich"], 7: ["pro Woche", "die Woche"], 28: ["im Monat", "monatlich"]},
        "every": ["alle {} Tage", "einmal alle {} Tage"],
        "around": ["{}", "Ungefähr {}.", "Äh, so {}."],
    },
    "it": {
        "asked": ["Quanto spesso è successo?", "Negli ultimi tre mesi, quante volte è successo?"],
        "never": ["Mai", "Per niente", "Mai negli ultimi 3 mesi"],
        "once": "una volta",
        "times": ["{} volte"],
        "range": ["{}-{} volte", "Da {} a {} volte"],
        "or_more": ["{n} o più volte {per}", "Almeno {n} volte {per}", "{n} volte {per} o più"],
        "less": "Meno di una volta {}",
        "per": {1: ["al giorno"], 7: ["a settimana", "alla settimana"], 28: ["al mese"]},
        "every": ["ogni {} giorni", "una volta ogni {} giorni"],
        "around": ["{}", "Circa {}.", "Mah, direi {}."],
    },
}
MOST = {28: 3, 7: 6, 1: 6}


@st.composite
def scales(draw, words):
    """Labels, each with the least and the most times a day that it covers."""

    def pick(among):
        return draw(st.sampled_from(among))

    periods = sorted(draw(st.sets(st.sampled_from(list(MOST)), min_size=1)), reverse=True)
    options = [(pick(words["never"]), 0, 0)]
    if draw(st.booleans()):
        just_under = Fraction(999, 1000 * periods[0])
        options.append((words["less"].format(words["per"][periods[0]][0]), Fraction(1, 1000), just_under))
    for days in periods:
        cuts = sorted({1, MOST[days] + 1} | draw(st.sets(st.integers(2, MOST[days]), min_size=1, max_size=2)))
        for low, end in pairwise(cuts):
            per, high = pick(words["per"][days]), end - 1
            if days == periods[-1] and end == cuts[-1]:
                options.append((pick(words["or_more"]).format(n=low, per=per), Fraction(low, days), 1000))
            else:
                one = words["once"] if low == 1 else pick(words["times"]).format(low)
                count = pick(words["range"]).format(low, high) if low < high else one
                options.append((f"{count} {per}", Fraction(low, days), Fraction(high, days)))
    if draw(st.booleans()):
        options = [(f"{place} = {label}", low, high) for place, (label, low, high) in enumerate(options)]
    return options[:: pick([1, -1])]


@st.composite
def replies(draw, language):
    words, count = WORDS[language], draw(st.integers(1, 9))
    number = draw(st.sampled_from([str(count), spoken(str(count), language)]))
    days = draw(st.sampled_from([0, *MOST]))
    if count == 1 or days:
        times = words["once"] if count == 1 else words["times"][0].format(number)
        said, rate = f"{times} {draw(st.sampled_from(words['per'][days or 7]))}", Fraction(count, days or 7)
    else:
        said, rate = draw(st.sampled_from(words["every"])).format(number), Fraction(1, count)
    return draw(st.sampled_from(words["around"])).format(said), rate


@settings(max_examples=400)
@given(st.sampled_from(list(WORDS)), st.data())
def test_a_rate_gets_the_option_that_holds_it_and_one_in_a_gap_gets_none(language, data):
    words, pack = WORDS[language], load_pack(language)
    options, (reply, rate) = data.draw(scales(words)), data.draw(replies(language))
    choices = tuple(Choice(label=label, value=place) for place, (label, _, _) in enumerate(options))
    question = Question(id="q", text=data.draw(st.sampled_from(words["asked"])), type=Kind.CHOICE, choices=choices)
    for text, meant in ((reply, rate), (words["never"][0], 0)):
        holding = [place for place, (_, low, high) in enumerate(options) if low <= meant <= high]
        found = find_value(text, question, pack)
        assert ([found.value] if found and found.sure else []) == holding
