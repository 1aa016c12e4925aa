import random
from datetime import date, datetime, time
from typing import Annotated, Literal

import pytest

from agents.nlp.language.lexicon import lexicon
from agents.nlp.language.quantities import NotUnderstood
from agents.nlp.responders.skills.arguments import arguments, holds_argument
from avatar.api import Request, Words, skill

NOW = datetime(2026, 12, 29, 11)
declared = skill(examples=["An example"])
Town = Literal["Leeds", "York", "St. Ives"]


@declared
def order(
    drink: Literal["coffee", "iced coffee", "latte", "hot-chocolate", "milkshake"] | None = None,
    size: Literal["medium", "large", "12 oz", "sixteen ounce"] | None = None,
    roast: Literal["medium roast", "dark roast"] | None = None,
    milk: Literal["milk", "soy milk"] | None = None,
    sugar: Literal["sugar", "brown sugar"] | None = None,
    cups: int = 1,
):
    """Takes an order."""


@declared
def group(
    adults: Annotated[int, Words("adult", "me", "wife", "adulte", "erwachsene", "adulto")] = 0,
    children: Annotated[int, Words("child", "children", "boy", "girl", "kid")] = 0,
    students: int = 0,
):
    """Counts a group."""


@declared
def table(guests: int, day: date | None = None, at: time | None = None):
    """Books a table."""


@declared
def train(start: Annotated[Town, Words("from")], end: Annotated[Town, Words("to")]):
    """Finds a train."""


@declared
def flat(bedrooms: int = 0, euros: float = 0):
    """Finds a flat."""


def filled(function, text, earlier="", language="en"):
    try:
        found = arguments(function, Request(text, NOW), earlier, lexicon(language))
    except NotUnderstood as doubt:
        return doubt.phrase
    return ", ".join(f"{name}={value}" for name, value in sorted(found.items()))


@pytest.mark.parametrize(
    ("function", "text", "wanted"),
    [
        (order, "A twelve-ounce iced coffee", "drink=iced coffee, size=12 oz"),
        (order, "Two 16oz lattes", "cups=2, drink=latte, size=sixteen ounce"),
        (order, "hot chocolates", "drink=hot-chocolate"),
        (order, "a milk shake with soymilk", "drink=milkshake, milk=soy milk"),
        (order, "a medium roast coffee", "drink=coffee, roast=medium roast"),
        (order, "medium medium roast", "roast=medium roast, size=medium"),
        (order, "coffee with milk, no sugar", "drink=coffee, milk=milk"),
        (order, "coffee without milk and sugar", "drink=coffee"),
        (order, "coffee without milk, with sugar", "drink=coffee, sugar=sugar"),
        (order, "I don't want any milk or sugar", ""),
        (order, "a sugar-free latte", "drink=latte"),
        (order, "sugar, actually no sugar", ""),
        (order, "not large, medium", "size=medium"),
        (order, "a large latte, no wait, medium", "drink=latte, size=medium"),
        (order, "a latte instead of a coffee", "drink=latte"),
        (order, "with milk, soy milk", "milk=soy milk"),
        (order, "a latte or a coffee", "which_one"),
        (order, "large no medium", "which_one"),
        (train, "to York from St Ives", "end=York, start=St. Ives"),
        (train, "Leeds to York", "end=York, start=Leeds"),
        (train, "York", "which_one"),
        (group, "Two adults, no wait, three", "adults=3"),
        (group, "two, no, three adults", "adults=3"),
        (group, "two adults and a child, sorry, three adults", "adults=3, children=1"),
        (group, "two adults, sorry, two students", "students=2"),
        (group, "two adults, oh sorry, and a child", "adults=2, children=1"),
        (group, "three adults, not two", "adults=3"),
        (group, "two boys and a girl", "children=3"),
        (group, "half a dozen kids and two dozen adults", "adults=24, children=6"),
        (group, "a hundred and five students", "students=105"),
        (group, "Tell me, how much for two adults and no children?", "adults=2, children=0"),
        (group, "me and my wife, two adults", "adults=2"),
        (group, "two 7 year old children", "children=2"),
        (group, "Three tickets: two adults, one child", "adults=2, children=1"),
        (group, "two adults on 8 March at 3 pm", "adults=2"),
        (group, "How much for children?", ""),
        (group, "two or three adults", "how_many"),
        (group, "2-3 adults", "how_many"),
        (group, "two and a half adults", "how_many"),
        (group, "a few adults", "how_many"),
        (group, "two adults and our kids", "how_many"),
        (group, "two adults and two teenagers", "how_many"),
        (group, "two adults, one is a student", "how_many"),
        (group, "two adults and my mother", "how_many"),
        (group, "two adults and a child who is three", "how_many"),
        (group, "two adults for the 2 o'clock tour", "adults=2"),
        (flat, "two bedrooms for under eight hundred euros", "bedrooms=2, euros=800.0"),
        (flat, "between 600 euros and 800 euros", "how_many"),
        (table, "for four on 8 March at seven", "at=19:00:00, day=2027-03-08, guests=4"),
        (table, "tomorrow at seven", "at=19:00:00, day=2026-12-30"),
        (table, "for four, make that six", "guests=6"),
        (table, "for four or five", "how_many"),
        (table, "for four next month", "which_day"),
        (table, "for four at half past", "which_time"),
    ],
)
def test_arguments_are_right_or_asked_about(function, text, wanted):
    assert filled(function, text) == wanted


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "deux adultes, non, une douzaine d'adultes"),
        ("de", "zwei Erwachsene, nein, zwölf"),
        ("es", "dos adultos, perdón, doce"),
    ],
)
def test_a_correction_stands_in_each_language(language, text):
    assert filled(group, text, language=language) == "adults=12"


def test_a_follow_up_replaces_only_what_it_names():
    earlier = "How much for two adults and a child? And for three adults?"
    assert filled(group, "two children", earlier) == "adults=3, children=2"
    assert filled(order, "no sugar", "A latte with sugar") == "drink=latte"


def test_looking_for_an_argument_never_raises():
    chance = random.Random(3)
    words = "two 0 2-3 1.2.3 -1 adults me and my no , or not large milk at may 9999999999999 a kids"
    for _ in range(300):
        text = " ".join(chance.choices(words.split(), k=6))
        for function in (order, group, table, train):
            holds_argument(text, function, lexicon("en"))


@pytest.mark.parametrize("text", ["My booking number is 700028", "I have the number 700028"])
def test_a_figure_that_its_parameter_labels_is_not_a_count_of_one(text):
    @declared
    def booking(number: int):
        """Finds a booking."""

    assert arguments(booking, Request(text, NOW), "", lexicon("en")) == {"number": 700028}
