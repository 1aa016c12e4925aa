import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.speaker.reading.languages import LANGUAGES
from agents.speaker.reading.reader import Reader


def aloud(text, language="en", pronounce=None):
    words = Reader(language, pronounce or {}).read(text)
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
        ("**€12** for 3 * 4", "12 euros for 3 \N{MULTIPLICATION SIGN} 4"),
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
    ),
]


@settings(max_examples=400)
@given(
    st.sampled_from([Reader(code, {}) for code in LANGUAGES]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | st.text(),
)
def test_any_text_keeps_its_number_of_words(reader, text):
    assert len(reader.read(text)) == len(text.split())
