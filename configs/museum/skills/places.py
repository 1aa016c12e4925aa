"""The museum's skills. Their parameters are filled from the visitor's words, by type."""

import csv
import re
from datetime import date, time
from pathlib import Path

from avatar.api import Card, Request, Result, skill

OPENS = time(10)
CLOSES = {
    "Tuesday": time(18),
    "Wednesday": time(18),
    "Thursday": time(18),
    "Friday": time(21),
    "Saturday": time(18),
    "Sunday": time(18),
}
PRICES = {"adult": 12, "student": 8, "senior": 8, "child": 5}  # In pounds.
EXHIBITS = list(
    csv.DictReader(
        Path(__file__).parents[1].joinpath("exhibits.csv").read_text("utf-8-sig").splitlines()
    )
)


@skill(
    examples=[
        "Are you open on Sunday?",
        "Are you open on Mondays?",
        "Is the museum open tomorrow?",
        "Are you open right now?",
        "Will you still be open at 7 pm on Friday?",
        "Can I come on Saturday at nine?",
        "When do you close on Fridays?",
        "What time do you open on Sunday?",
        "What are your opening hours on Wednesday?",
    ]
)
def open_at(request: Request, day: date | None = None, at: time | None = None) -> str:
    """Says whether the museum is open on a given day, or at a given time."""
    if day is None and at is None:
        at = request.now.time()
    weekday = f"{day or request.now:%A}"
    if weekday not in CLOSES:
        return f"We are closed on {weekday}s. We open again the next day at {clock(OPENS)}."
    hours = f"On {weekday}s we are open from {clock(OPENS)} to {clock(CLOSES[weekday])}."
    if at is None:
        return hours
    return f"Yes. {hours}" if OPENS <= at < CLOSES[weekday] else f"No. {hours}"


def clock(at: time) -> str:
    return f"{at.hour % 12 or 12} {'am' if at.hour < 12 else 'pm'}"


def names(exhibit: dict[str, str]) -> list[str]:
    return [name for name in (exhibit["name"], *exhibit["also called"].split("|")) if name]


@skill(
    examples=[
        "Where can I find the mammoth?",
        "Do you have a dodo?",
        "Where are the fossils?",
        "I'm looking for the giant squid",
        "Which floor is the moon rock on?",
        "Do you have any sharks?",
        "Where can I see crystals and minerals?",
    ],
    keywords=[name for exhibit in EXHIBITS for name in names(exhibit)],
)
def find_exhibit(query: str) -> Result | None:
    """Finds where an exhibit is, by its name."""
    for exhibit in EXHIBITS:
        if any(re.search(rf"\b{re.escape(name)}s?\b", query, re.I) for name in names(exhibit)):
            text = f"The {exhibit['name']} is in {exhibit['place']}. {exhibit['note']}"
            card = Card(id="exhibit", title=exhibit["name"].capitalize(), text=exhibit["place"])
            return Result(text, cards=(card,))
    return None
