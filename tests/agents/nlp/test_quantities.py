import random
from datetime import date

import pytest
from unicode_rbnf import RbnfEngine

from agents.nlp.language.lexicon import lexicon, plain
from agents.nlp.language.quantities import (
    NotUnderstood,
    holds_quantity,
    read_day,
    read_time,
    with_digits,
)

TUESDAY = date(2026, 12, 29)

DAYS = """
en | Are you open on Monday, sorry, I mean Tuesday? | 2026-12-29
en | Are you open on Friday? No, Sunday. | 2027-01-03
en | friday no sunday | 2027-01-03
en | not Monday but Wednesday | 2026-12-30
en | Wednesday, not on Monday | 2026-12-30
en | Aren't you open on Mondays? | 2027-01-04
en | on Christmas Day | 2027-12-25
en | on New Year's Eve | 2026-12-31
en | Good Friday | 2027-03-26
en | the eighth of March at nine thirty | 2027-03-08
en | March 8th, 2029 | 2029-03-08
en | 3 May 2028 | 2028-05-03
en | May the third twenty twenty eight | 2028-05-03
en | Monday the 8th of March | 2027-03-08
en | 29 February | 2028-02-29
en | on the twenty-first | 2027-01-21
en | 2027-03-08 | 2027-03-08
en | 25/12/2027 | 2027-12-25
en | the day after tomorrow | 2026-12-31
en | next Friday | 2027-01-01
en | next Tuesday | 2027-01-05
en | Friday next week | 2027-01-08
en | in two weeks | 2027-01-12
en | May I see the second floor? | None
en | Are you open every day? | None
en | next month | ask
en | 31 February | ask
en | Friday 8 March | ask
en | 3/8 | ask
en | in March | ask
en | in the summer | ask
en | on Michaelmas? | ask
en | on Mother's Day | ask
en | the day after Christmas | ask
en | the first Monday in March | ask
en | a week on Friday | ask
en | Monday or Tuesday | ask
en | 8 March, no, the ninth | ask
fr | le premier mai | 2027-05-01
fr | le neuf mars deux mille vingt-huit | 2028-03-09
fr | lundi, non, après-demain | 2026-12-31
fr | le lundi de Pâques | 2027-03-29
fr | le mois prochain | ask
de | am achten März | 2027-03-08
de | am 8. März 2028 | 2028-03-08
de | Guten Morgen, nicht Montag, sondern Freitag | 2027-01-01
de | morgen um zwölf | 2026-12-30
es | el veintidós de marzo de 2028 | 2028-03-22
es | mañana por la mañana | 2026-12-30
es | el lunes, no el martes | ask
"""
TIMES = """
en | at half past six on Tuesday | 18:30
en | at quarter to ten on Saturday | 09:45
en | at a quarter to one | 12:45
en | at ten to six on Tuesday | 17:50
en | at twenty-five past nine | 09:25
en | half five | 17:30
en | nine thirty | 09:30
en | at nine oh five | 09:05
en | at 9.30 p.m. | 21:30
en | seven o'clock | 19:00
en | at 10 March 8 | 10:00
en | at 6 am, sorry, pm | ask
en | at 930 | 09:30
en | 07:15 | 07:15
en | at eight in the evening on Friday | 20:00
en | Good evening, I am coming at nine | 09:00
en | tonight at nine | 21:00
en | at 12 am | 00:00
en | at noon | 12:00
en | at six, no wait, seven | 19:00
en | at 8 pm, sorry, 9 | 21:00
en | for around two adults | None
en | 3 May twenty twenty eight | None
en | half past | ask
en | at 25:00 | ask
en | at six or seven | ask
en | from ten to six | ask
en | between nine thirty and five | ask
en | in two hours | ask
fr | à six heures moins le quart | 17:45
fr | à neuf heures et demie du soir | 21:30
fr | à 19h30 | 19:30
de | um halb fünf | 16:30
de | um Viertel nach neun | 09:15
de | um neun Uhr dreißig abends | 21:30
es | a las seis menos cuarto | 17:45
es | a las nueve y media de la noche | 21:30
es | a la una | 13:00
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


def outcome(read, *given):
    try:
        return str(read(*given))
    except NotUnderstood:
        return "ask"


@pytest.mark.parametrize(("language", "text", "wanted"), rows(DAYS))
def test_a_day_is_right_or_asked_about(language, text, wanted):
    assert outcome(read_day, text, TUESDAY, lexicon(language)) == wanted


@pytest.mark.parametrize(("language", "text", "wanted"), rows(TIMES))
def test_a_time_is_right_or_asked_about(language, text, wanted):
    assert outcome(read_time, text, lexicon(language))[:5] == wanted


@pytest.mark.parametrize("language", ["en", "fr", "de", "es"])
def test_numbers_spelled_by_unicodes_rules_come_back(language):
    speller, chance = RbnfEngine.for_language(language), random.Random(1)
    for number in [*range(130), *(chance.randrange(10**6) for _ in range(150))]:
        words = plain(speller.format_number(number).text.replace("\xad", ""))
        assert with_digits(words, lexicon(language)) == str(number), words


@pytest.mark.parametrize("language", ["en", "fr", "de", "es"])
def test_jumbled_words_raise_nothing_but_a_question(language):
    chance, known = random.Random(2), lexicon(language)
    words = " ".join(row[1] for row in rows(DAYS) + rows(TIMES) if row[0] == language).split()
    for _ in range(300):
        text = " ".join(chance.choices([*words, "0", "99", "9" * 30, "٣", "²"], k=5))
        holds_quantity(text, known)
        outcome(read_day, text, TUESDAY, known)
        outcome(read_time, text, known)
