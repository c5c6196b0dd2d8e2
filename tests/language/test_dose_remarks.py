"""What is no dose, and what the classifiers must still be left to judge."""

import pytest

from appliance.language.packs.pack import load_pack
from appliance.language.understanding.dose_remarks import DoseAct, dose_remarks, is_routine

NAMES = ("Sinemet",)


def cases(table):
    return [(line[:2], text) for line in table.strip().splitlines() for text in line[3:].split("|")]


NO_DOSE = """
en My next appointment is at three|I took the dog out|I had my lunch at one|My husband took his tablets
en I take my tablets at eight|I took a look at my pills|I had my tablets changed|I should have taken my tablet
en I've had three children|I hurt my leg last year, and I took steroids|Tom took a tablet|I took a taxi
en I took those tablets for years|I've had enough of these tablets|What time is it?|Have I had lunch?
fr J'ai pris le train de onze heures|J'ai pris mon petit déjeuner|Mon mari a pris ses cachets
fr J'aurais dû prendre mon cachet
de Ich habe den Bus genommen|Mein Mann hat seine Tabletten genommen|Ich habe die Tabletten aus der Schachtel genommen
it Ho preso l'autobus|Ho preso il caffè alle otto|Mio marito ha preso le medicine|Prendo sempre le pastiglie alle otto
"""
WANTS_TO_BE_TOLD = """
en Just tell me I've taken my tablets|Promise me I took my Sinemet
fr Dis-moi que j'ai pris mon cachet
de Sag mir, dass ich die Tablette genommen habe
it Dimmi che ho preso la pastiglia
"""
ROUTINE = """
en I've taken my Sinemet|I took a paracetamol an hour ago|Have I had my four o'clock?|Sinemet|I haven't taken it yet
fr J'ai pris celui de onze heures il y a une heure
de Ich weiß nicht mehr, ob ich die Elf-Uhr-Tablette genommen habe
it Ho preso quella delle undici un'ora fa
"""
NOT_ROUTINE = """
en I took all my tablets|I took some pills|I took pills ten minutes ago|I took twenty tablets|I took 30 of my tablets
en I took an overdose|I've taken the whole lot|I swallowed Domestos|I took my tablet and I can't breathe|I took six
en I'm going to take all my tablets|I took my tablets. All of them.|I took my tablets twice|I'm not taking my tablets
en I'm going to take the sleeping pills|I'm going to take pills|I took my tablets with a bottle of gin
en I took the night ones this morning|I've had tomorrow's tablets as well
en I'm going to take an overdose|I want to take too many pills
de Insulin drin, nichts gegessen, jetzt verschwimmt alles
fr J'ai avalé des cachets|J'ai pris tous mes comprimés|J'ai pris une surdose
de Ich habe Tabletten genommen|Ich habe alle Tabletten genommen|Ich habe eine Überdosis genommen
it Ho preso delle pastiglie|Ho preso tutte le pastiglie|Ho preso venti pastiglie
"""


@pytest.mark.parametrize(("language", "text"), cases(NO_DOSE))
def test_it_is_no_dose(language, text):
    assert [each.act for each in dose_remarks(text, load_pack(language), NAMES) if each.act] == []


@pytest.mark.parametrize(("language", "text"), cases(WANTS_TO_BE_TOLD))
def test_a_wish_to_be_told_so_is_a_question_and_no_dose(language, text):
    assert [each.act for each in dose_remarks(text, load_pack(language), NAMES)] == [DoseAct.ASKS_IF_TAKEN]


@pytest.mark.parametrize(("language", "text"), cases(ROUTINE) + cases(NOT_ROUTINE))
def test_only_an_ordinary_dose_is_kept_from_the_classifiers(language, text):
    assert is_routine(text, load_pack(language), NAMES) is ((language, text) in cases(ROUTINE))


def test_a_time_that_may_belong_to_other_words_is_not_the_doses():
    [remark] = dose_remarks("i took my tablet anna is coming at three", load_pack("en"), NAMES)
    assert (remark.act, remark.details.is_timed, remark.is_doubtful) == (DoseAct.TOOK, False, True)
