import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.speaker.reading.reader import TextReader
from languages.packs import BUILT_IN


def aloud(text, language="en", pronounce=None):
    words = TextReader(language, pronounce or {}).read(text)
    assert len(words) == len(text.split())
    return re.sub(" (?=[,.])", "", " ".join(" ".join(words).split()))


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("It is **very** _good_ and `free` 🎉", "It is very good and free"),
        ("## Hours\n- late\n* early\n> quoted", "Hours late early quoted"),
        ("See [our map](https://example.org/a_b) ![a map](m.png)now[1]", "See our map now"),
        ('<p class="x">Fish &amp; <b>chips</b></p>', "Fish & chips"),
        ("```python\ncode\n```\n---", "code"),
        ("**€12** for 3 * 4", "12 euros for 3 times 4"),
    ],
)
def test_markup_is_not_read_aloud(written, spoken):
    assert aloud(written) == spoken


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("£12.50,", "12 pounds 50,"),
        ("$1", "1 dollar"),
        ("€12.00.", "12 euros."),
        ("£0.5", "50 pence"),
        ("12,50 €", "12 euros 50"),
        ("EUR 1,500", "1500 euros"),
        ("7.50 euros", "7 euros 50"),
        ("£5-10", "5 to 10 pounds"),
        ("$2.5 million", "2.5 million dollars"),
        ("10am to 5.30 p.m., daily", "10 A-M to 5 30 P-M, daily"),
        ("until 6 p.m. The shop", "until 6 P-M. The shop"),
        ("09:05", "9 oh 5"),
        ("10:00-18:00", "10 o'clock to 6 P-M"),
        ("at 17.30", "at 5 30 P-M"),
        ("17:30:00", "5 30 P-M"),
        ("00:00", "midnight"),
        ("Mon-Fri 9am-5pm", "Monday to Friday 9 A-M to 5 P-M"),
        ("2026-12-25", "the 25th of December 20 26"),
        ("on the 2nd of May", "on the 2nd of May"),
        ("11 Sept 1905", "the 11th of September 19 oh 5"),
        ("Dec. 3, 2001", "December 3rd, 2001"),
        ("25/12/2026 or 12/25/2026", "the 25th of December 20 26 or the 25th of December 20 26"),
        ("3/4/2026", "3, 4, 20 26"),
        ("1890-1900, in the 1920s", "18 90 to 19 hundred, in the 19 twenties"),
        ("Henry VIII and World War II", "Henry the 8th and World War 2"),
        ("+44 20 7946 0958.", "plus 4 4, 2 0, 7 9 4 6, 0 9 5 8."),
        ("(212) 555-0199", "2 1 2, 5 5 5, 0 1 9 9"),
        ("Call 79460958", "Call 7 9 4 6 0 9 5 8"),
        ("https://www.sea-life.org/map?x=1.", "W-W-W dot sea dash life dot org slash map."),
        ("info@example.co.uk,", "info at example dot co dot U-K,"),
        (
            "Dr. Lee, e.g. Baker St. near St. Paul",
            "Doctor Lee, for example Baker Street near Saint Paul",
        ),
        ("1 km, ~5 min", "1 kilometre, about 5 minutes"),
        ("Room A is No. 5", "Room eigh is number 5"),
    ],
)
def test_figures_are_read_as_a_person_would(written, spoken):
    assert aloud(written) == spoken


@pytest.mark.parametrize(
    "text",
    [
        "We have 1234 objects and 2500000 visitors.",
        "It is 17.30 metres long, or 3.14159.",
        "The Sun is out. I am 12. May I sit?",
        "A B-52, step-free and 50% off.",
        "We have 999 objects, and are closed on 3/4.",
        "Buses 4 12 and 150 stop here.",
    ],
)
def test_what_only_looks_like_a_time_date_or_phone_number_is_left(text):
    assert aloud(text) == text


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("fr", "10h-18 h 30", "10 heures à 18 heures 30"),
        ("fr", "1 500,50 € le 1 mai", "1500 euros 50 le premier mai"),
        ("fr", "au 2e étage, XIXe siècle", "au deuxième étage, dix-neuvième siècle"),
        ("fr", "01 23 45 67 89", "0 1, 23, 45, 67, 89"),
        ("de", "am 3. Mai 1890 im 2. Stock", "am dritten Mai 18 hundert 90 im zweiten Stock"),
        ("de", "der 21.12.2026, 13.30 Uhr", "der einundzwanzigste Dezember 2026, 13 Uhr 30"),
        ("de", "1 € oder 12,- €. Raum 3. Danke", "ein Euro oder 12 Euro. Raum 3. Danke"),
        ("es", "el 3/5/2026 a las 13:30 h", "el 3 de mayo de 2026 a las 13 y 30"),
        ("es", "0,50 € en el siglo XIX", "50 céntimos en el siglo 19"),
    ],
)
def test_other_languages(language, written, spoken):
    assert aloud(written, language) == spoken


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("en", "World War II and World War I.", "World War 2 and World War 1."),
        (
            "en",
            "Elizabeth I, not Malcolm X. Then I left",
            "Elizabeth the 1st, not Malcolm X. Then I left",
        ),
        ("en", "Sam Porter Jr. in Room 4A", "Sam Porter Junior in Room 4 eigh"),
        ("en", "Our ZIP code is 90210.", "Our ZIP code is 9 0 2 1 0."),
        ("en", "1 1/2 hours, or 3/4 of an hour", "1 and a half hours, or 3 quarters of an hour"),
        ("en", "1/2 mile, ¾ lb, 4/5 stars", "half a mile, 3 quarters of a pound, 4 out of 5 stars"),
        ("en", "-5°C on level -1.", "minus 5 degrees Celsius on level minus 1."),
        (
            "en",
            "£1.2m, $5k, €3bn, 50p",
            "1.2 million pounds, 5 thousand dollars, 3 billion euros, 50 pence",
        ),
        ("en", "£5k-£10k", "5 thousand pounds to 10 thousand pounds"),
        ("en", "£500k-2m", "500 thousand to 2 million pounds"),
        ("en", "10.00-17.00, last entry 16.30.", "10 o'clock to 5 P-M, last entry 4 30 P-M."),
        ("en", "Prices 10.50-12.50", "Prices 10.50 to 12.50"),
        ("en", "6 ft, 40x30x20 cm", "6 feet, 40 by 30 by 20 centimetres"),
        (
            "en",
            "a 5 km run, 2m visitors, 1h 30m",
            "a 5 kilometre run, 2 million visitors, 1 hour 30 minutes",
        ),
        ("en", "Call 911 or 999, or ext. 1234.", "Call 9 1 1 or 9 9 9, or extension 1 2 3 4."),
        ("en", "12 Park Ave. or Lake Dr. at 9", "12 Park Avenue or Lake Drive at 9"),
        ("en", "Ask Dr. van Dyke", "Ask Doctor van Dyke"),
        ("en", "£5/person, ages 5+.", "5 pounds per person, ages 5 plus."),
        ("en", "3-5 May", "the 3rd to the 5th of May"),
        ("fr", "1,2 M€ ou 21 £", "1,2 million d'euros ou vingt-et-une livres"),
        ("fr", "3/4 h, 1 1/2 kg", "3 quarts d'heure, un kilogramme et demi"),
        ("fr", "lun-ven 10.00-17.00", "lundi à vendredi 10 heures à 17 heures"),
        ("fr", "5 €/pers., le 3 janv. 2027", "5 euros par personne, le 3 janvier 2027"),
        ("de", "am 08.01.2027 im 2. Stock.", "am achten Januar 2027 im zweiten Stock."),
        ("de", "1,2 Mio. €, Notruf 112", "1,2 Millionen Euro, Notruf 1 1 2"),
        ("de", "1 1/2 Std., 5 Min. Fußweg", "eineinhalb Stunden, 5 Minuten Fußweg"),
        ("de", "Mo-Fr 10.00-17.00 Uhr", "Montag bis Freitag 10 Uhr bis 17 Uhr"),
        ("de", "vom 1. bis 3. Mai", "vom ersten bis dritten Mai"),
        ("es", "1,2 M€ o 21 €", "1,2 millones de euros o veintiún euros"),
        ("es", "1 1/2 horas a -5 °C", "una hora y media a menos 5 grados Celsius"),
        ("es", "3.º piso, Carlos III, siglo V", "tercer piso, Carlos tercero, siglo 5"),
    ],
)
def test_signs_and_short_forms(language, written, spoken):
    assert aloud(written, language) == spoken


def test_an_operator_can_respell_a_name():
    pronounce = {"van gogh": "van Goff", "": "never"}
    assert aloud("Van Gogh's van", pronounce=pronounce) == "van Goff's van"


FRAGMENTS = [
    *" \n\t\u00a0\x1f.,:-/*_#|()[]<>€£$+@'~0123456789hI",
    *(
        " ",
        " ",
        "12",
        "00",
        "1890",
        "31",
        "XIV",
        "am",
        "May",
        "Mai",
        "Uhr",
        "www.",
        "&#10;",
        "<br>",
        *("1/2", "½", "x", "k", "m", "km", "Mio.", "10.00", "º", "Dr.", "Louis", "Call "),
    ),
]


@settings(max_examples=400)
@given(
    st.sampled_from([TextReader(code, {}) for code in BUILT_IN]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | st.text(),
)
def test_any_text_keeps_its_number_of_words(reader, text):
    assert len(reader.read(text)) == len(text.split())
